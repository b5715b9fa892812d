"""Hoplight."""
