"""Naive Bayes: fitted by adding up with numpy, and applied by a compiled kernel."""
