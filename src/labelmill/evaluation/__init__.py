"""Thresholds, metrics and claims."""
