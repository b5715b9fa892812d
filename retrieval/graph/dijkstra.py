"""Cheapest paths between numbered nodes, by Dijkstra. They cross an edge in either direction."""

from collections.abc import Collection

import numpy as np

from retrieval.arrays import Floats, Ints, top


class Costs:
    def __init__(self, one: Ints, other: Ints, costs: Floats) -> None:
        """At most one edge may join two nodes."""
        # SciPy is slow to import, and most document searches never come here.
        from scipy.sparse import csr_array

        self._nodes, ends = np.unique(np.concatenate([one, other]), return_inverse=True)
        self._from, self._to = ends.astype(np.int32), np.roll(ends, len(one)).astype(np.int32)
        self._costs = np.tile(costs, 2)
        self._matrix = csr_array((self._costs, (self._from, self._to)), shape=(len(self._nodes),) * 2)

    def to_hottest(self, seeds: Collection[int], heat: Floats, count: int) -> list[list[int]]:
        """For each of the hottest nodes that is no seed and that edges lead to, the path from its cheapest seed."""
        from scipy.sparse import csgraph

        if not (starts := self._places(seeds)):
            return []
        _, before, _ = csgraph.dijkstra(self._matrix, indices=starts, min_only=True, return_predecessors=True)
        reached = np.flatnonzero(before >= 0)
        hottest = reached[top(heat[self._nodes[reached]], count)]
        return [self._walked_back(before, index) for index in hottest.tolist()]

    def cheapest(self, start: int, end: int, count: int) -> list[list[int]]:
        """Cheapest first, by Yen's repeated Dijkstra; none if the two are not connected."""
        from scipy.sparse import csgraph

        if len(ends := self._places([start, end])) < 2:
            return []
        _, befores = csgraph.yen(self._matrix, *ends, count, return_predecessors=True)
        return [self._walked_back(before, ends[1]) for before in befores]

    def cheapest_within_three_hops(self, start: int, end: int, count: int) -> list[list[int]]:
        """Each such path has one edge that begins at or beside the start, and ends at or beside the end."""
        if len(ends := self._places([start, end])) < 2:
            return []
        first, last = ends
        totals = self._one_hop_from(first)[self._from] + self._costs + self._one_hop_from(last)[self._to]
        # A path of two hops is counted by its first edge.
        is_simple = (self._from != last) & (self._to != first) & ((self._to != last) | (self._from == first))
        edges = np.flatnonzero(is_simple & np.isfinite(totals))
        return [
            list(dict.fromkeys(self._nodes[[first, self._from[edge], self._to[edge], last]].tolist()))
            for edge in edges[top(-totals[edges], count)]
        ]

    def _places(self, nodes: Collection[int]) -> list[int]:
        """Of those that an edge touches."""
        return [int(at) for node in nodes for at in np.flatnonzero(self._nodes == node)]

    def _one_hop_from(self, index: int) -> Floats:
        costs, leaves = np.full(len(self._nodes), np.inf), self._from == index
        costs[self._to[leaves]], costs[index] = self._costs[leaves], 0.0
        return costs

    def _walked_back(self, before: Ints, index: int) -> list[int]:
        path = []
        while index >= 0:
            path.append(int(self._nodes[index]))
            index = int(before[index])
        return path[::-1]
