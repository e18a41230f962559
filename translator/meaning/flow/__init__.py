"""Loops and branches: from recurrences and algorithm boxes to definitions that are each assigned once."""
