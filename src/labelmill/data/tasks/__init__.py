"""Read the labels of the tasks beyond flat multi-label classification."""
