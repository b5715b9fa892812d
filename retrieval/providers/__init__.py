"""Embedders, the tokeniser, the cross-encoder and LLM clients."""
