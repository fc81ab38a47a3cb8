"""The study file: reading it, checking it and resolving its names."""
