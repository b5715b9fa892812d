"""The picture of a graph search: on a page, as a file, and one path at a time."""

from ui.network.argument import path_figure
from ui.network.offline import offline_html

__all__ = ["offline_html", "path_figure"]
