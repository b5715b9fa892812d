"""The picture of a graph search."""

from ui.network.figure import path_figure

__all__ = ["path_figure"]
