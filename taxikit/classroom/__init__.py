"""taxikit grade: from a pile of submissions to grades and a report."""
