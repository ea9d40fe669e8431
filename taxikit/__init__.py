"""The instructor's command: release the assignment, grade a class, calibrate the thresholds."""

from pathlib import Path

# The folder that holds the kit's packages: a checkout, or site-packages.
KIT = Path(__file__).resolve().parent.parent


class KitError(Exception):
    """Something that the instructor can put right. The message gives the cause and the fix."""
