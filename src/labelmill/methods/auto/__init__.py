"""The method `auto`: a blend of several models, and the decision rule that suits a metric."""
