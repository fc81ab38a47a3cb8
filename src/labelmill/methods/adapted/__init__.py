"""Algorithms that learn all labels themselves."""
