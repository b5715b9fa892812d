"""Grading, findings and evaluation on the pages."""
