"""The model answer, and the right and wrong alternatives that prove the grader."""
