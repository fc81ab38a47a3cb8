"""The tolerance of Weka's comparisons."""

#: Weka takes two weights, gains, lengths or probabilities that are closer than this to be equal.
EPSILON = 1e-6
