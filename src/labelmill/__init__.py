"""Compare multi-label classification methods."""
