"""Questions across documents: lists, counts, rankings and averages, with every document that they rest on."""

from retrieval.reading.across.answer import answer_across

__all__ = ["answer_across"]
