"""Writes a view's weighted features, or its other columns, in forms that other tools read."""
