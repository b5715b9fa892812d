"""Cited answers: the context of a question, and the response that is written or quoted from it."""
