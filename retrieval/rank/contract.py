"""What every strategy takes and gives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored
from retrieval.index.lookup import Query
from retrieval.records.search import Chain, SearchOptions


class Ranking(NamedTuple):
    # Best first, with scores on the strategy's own scale.
    passages: Sequence[Scored]
    chains: Sequence[Chain] = ()


# The last argument is how many passages are wanted. A ranking is shorter only when no more match.
Ranker = Callable[[SearchContext, Query, SearchOptions, int], Ranking]
