"""The decision tree of ML-C4.5."""
