"""Which entities a question asks to connect."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

from retrieval.graph.seeds import Start
from retrieval.graph.weighing import Weigher
from retrieval.index.context import SearchContext
from retrieval.index.names import NameSpan
from retrieval.text.words import terms

_ENTITIES_TO_CONNECT = 3
_PATHS_BETWEEN_TWO = 3

# How many paths are wanted between two entities, given by number.
Connections = Mapping[tuple[int, int], int]


def pairs_to_connect(
    context: SearchContext, named: Sequence[NameSpan], seeds: Sequence[Start], weigher: Weigher
) -> Connections:
    """Between each two of the pinned and the most telling named entities."""
    ids = [seed.id for reason in ("pinned", "named") for seed in seeds if seed.reason == reason]
    if len(ids) < 2:
        return {}
    rows = context.tables.entities.get(seed.id for seed in seeds)
    stems = {seed.id: terms(rows[seed.id].key) for seed in seeds}
    position = {span.entity_id: span.start for span in named}
    in_order = sorted(ids[:_ENTITIES_TO_CONNECT], key=lambda id_: position.get(id_, math.inf))
    ends = weigher.numbering.of(dict.fromkeys(_stand_in(id_, stems, weigher) for id_ in in_order)).tolist()
    return dict.fromkeys(combinations(ends, 2), _PATHS_BETWEEN_TWO if len(ends) == 2 else 1)


def _stand_in(entity_id: str, stems: Mapping[str, list[str]], weigher: Weigher) -> str:
    """The entity; or, if it occurs only inside a longer term and so has no relations, the seed that is that term."""
    if len(weigher.relations_of([weigher.numbering.numbers[entity_id]])):
        return entity_id
    return next((id_ for id_, held in stems.items() if set(held) > set(stems[entity_id])), entity_id)
