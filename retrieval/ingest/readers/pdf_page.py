from retrieval.ingest.readers.pdf.page import render_cell, render_page

__all__ = ["render_cell", "render_page"]
