"""Measurements for the docs. Each module is one `make` target, or a piece that they share."""
