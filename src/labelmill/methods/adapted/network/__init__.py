"""The neural network of BP-MLL."""
