"""Models that learn from a view, out of core."""
