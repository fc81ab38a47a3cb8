"""Learners over a plain numeric matrix: the standard ones, and any in scikit-learn's style."""
