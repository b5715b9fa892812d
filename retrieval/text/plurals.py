"""Where `singular` used to be."""

from retrieval.text.keys import singular

__all__ = ["singular"]
