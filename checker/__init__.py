"""The checks that the local tests and Gradescope share. Students need not read this.

It holds no update rule: right answers reach it as data, or as functions that it is handed.
"""
