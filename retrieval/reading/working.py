from retrieval.reading.figures.answer import answer_from_figures

__all__ = ["answer_from_figures"]
