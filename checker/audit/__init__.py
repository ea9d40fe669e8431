"""Judges a training loop by the steps that it took, however it drew its random numbers."""
