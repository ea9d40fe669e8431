"""Runs student code and reports what it did. On Gradescope, this is all that the worker holds."""
