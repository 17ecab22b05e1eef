"""Finds the reviews most like a text or a review, by an exact scan."""
