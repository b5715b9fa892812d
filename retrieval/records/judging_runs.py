"""Searches to compare, and what they ranked."""

from typing import NamedTuple

from retrieval.records.judging import Item, Ranked
from retrieval.records.search import SearchOptions


class Result(NamedTuple):
    """One place in a ranking. Only a fact carries its item, since a passage can be looked up."""

    item_id: str
    document_id: str
    external_id: str | None
    score: float
    item: Item | None = None


class Ranking(NamedTuple):
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()


class Contender(NamedTuple):
    """A strategy or saved settings, which search now; or, with no `options`, the saved run called `name`."""

    name: str
    options: SearchOptions | None = None


class SavedRun(NamedTuple):
    name: str
    ranked: Ranked
    # JSON, or None for a run that was made elsewhere.
    options: str | None
    made: str
