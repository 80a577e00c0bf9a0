"""The encrypted project file: the only SQL."""
