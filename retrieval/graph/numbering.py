"""A number for each entity and passage, so that a search can work on arrays."""

from collections.abc import Iterable

import numpy as np

from retrieval.arrays import Ints, Mask
from retrieval.graph import weights
from retrieval.stores.tables import Tables


class Numbering:
    """Entities come first. Both are in order of id, so that ties fall the same way in every process."""

    def __init__(self, tables: Tables) -> None:
        stats, passages = tables.entities.stats(), sorted(tables.passages.placements())
        entities = sorted(stats)
        self.ids = [*entities, *passages]
        self.numbers = {id_: number for number, id_ in enumerate(self.ids)}
        self.entity_count, self.passage_count = len(entities), len(passages)
        # Most entities have the same statistics as many others.
        kinds = {kind: index for index, kind in enumerate(set(stats.values()))}
        self._kinds, self._kind_of = list(kinds), np.array([kinds[stats[id_]] for id_ in entities], np.int64)
        self.specificity = np.array([weights.specificity(kind, len(passages)) for kind in kinds])[self._kind_of]
        # By entity, then by whether the passage is about it.
        self.mention_weights = np.array(
            [[weights.mention_weight(about, kind) for about in (False, True)] for kind in kinds]
        ).reshape(-1, 2)[self._kind_of]

    def __len__(self) -> int:
        return len(self.ids)

    def of(self, ids: Iterable[str]) -> Ints:
        """Of those that exist."""
        return np.array([self.numbers[id_] for id_ in ids if id_ in self.numbers], np.int64)

    def named(self, numbers: Iterable[int] | Ints) -> list[str]:
        return [self.ids[number] for number in (numbers.tolist() if isinstance(numbers, np.ndarray) else numbers)]

    def entities_of_types(self, types: Iterable[str]) -> Mask:
        wanted = set(types)
        return np.array([kind.type in wanted for kind in self._kinds], bool)[self._kind_of]
