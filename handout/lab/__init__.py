"""The experiments and pictures. All the learning in them is done by your agents.py."""
