"""Hybrid look-up, fusion, reranking and highlighting."""
