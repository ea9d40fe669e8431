"""Turns the kit and assignment.toml into the two zips."""
