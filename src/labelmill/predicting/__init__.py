"""Label new rows with a study's model, and keep that model in a file."""
