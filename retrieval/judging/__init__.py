"""Judgments of relevance, findings, and evaluation of searches against them."""
