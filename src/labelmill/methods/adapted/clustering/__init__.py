"""Predictive clustering trees, which split rows by the variance of their label vectors."""
