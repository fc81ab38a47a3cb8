"""Data sets: their form in memory, their files, and their splits."""
