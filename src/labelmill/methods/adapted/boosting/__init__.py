"""Boosted decision stumps: what AdaBoost.MH and AdaBoost.MR share."""
