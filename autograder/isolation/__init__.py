"""Runs student code in a worker process that can reach nothing but its own folder."""
