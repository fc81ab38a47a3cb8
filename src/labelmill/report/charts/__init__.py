"""The figures. Each module draws one kind."""
