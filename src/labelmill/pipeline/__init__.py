"""The jobs of a study: their plan, their cache keys, and what each stage does."""
