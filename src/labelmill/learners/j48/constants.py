"""The numbers that C4.5 fixes. J48 and ML-C4.5 both go by them."""

DEFAULT_CONFIDENCE = 0.25
#: A cut goes between two values only if they are further apart than this, whatever their scale.
LEAST_GAP = 1e-5
#: Each side of a numeric cut must hold a tenth of the mean weight of a class, up to 25.
SIDE_SHARE = 0.1
LARGEST_SIDE_MINIMUM = 25.0
#: A test still competes by gain ratio when its gain is this far below the average.
GAIN_SLACK = 1e-3
#: A nominal column with this many declared values a row has an inflated gain, and is kept out of
#: that average.
MANY_VALUES_PER_ROW = 0.3
#: A subtree must save more than this weight of training errors to outlast collapsing.
COLLAPSE_SLACK = 1e-3
#: The simpler tree wins even when it is expected to make this many more errors.
PRUNING_SLACK = 0.1
