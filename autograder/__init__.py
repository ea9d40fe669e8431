"""What Gradescope runs: the trusted side of grading, and the worker that it confines."""
