"""C4.5 decision trees, as Weka's J48 builds them."""
