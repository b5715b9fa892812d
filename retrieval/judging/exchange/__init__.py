"""Judgments, questions and runs in the formats of other tools."""
