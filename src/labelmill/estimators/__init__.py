"""The methods and learners as scikit-learn estimators, which `labelmill` exports."""
