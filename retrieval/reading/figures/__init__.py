"""Answers that are figures: cells of tables, chosen by meaning, and sums over them, worked out in code."""
