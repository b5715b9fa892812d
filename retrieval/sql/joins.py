"""Tables and foreign keys as a graph: heat from the tables that words point at, and the paths that join them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from retrieval.graph.dijkstra import Costs
from retrieval.graph.pagerank import spread_heat
from retrieval.records.grounding import ForeignKey, JoinPath, Schema
from retrieval.sql.context import Context

_DAMPING = 0.5
# So that of two paths over perfect keys the shorter wins.
_STEP_COST = 0.01
# Keys between the same two tables are all kept if they fit the question this nearly as well as the best.
_AS_GOOD = 0.85
_NAMED = 0.5
_ALTERNATIVES = 4


def table_heat(schema: Schema, restart: Mapping[str, float]) -> dict[str, float]:
    """Hottest first."""
    if not restart:
        return {}
    weights = {frozenset((k.table, k.to_table)): 1.0 if k.is_declared else 0.8 for k in _between_tables(schema)}
    names = sorted(table.name for table in schema.tables)
    numbers = {name: number for number, name in enumerate(names)}
    one, other = (np.array([numbers[end(pair)] for pair in weights], np.int64) for end in (min, max))
    shares = np.array([restart.get(name, 0.0) for name in names])
    spread = spread_heat(one, other, np.array(list(weights.values())), shares, _DAMPING)
    heat = dict(zip(names, spread.tolist(), strict=True))
    return {name: share for name, share in sorted(heat.items(), key=lambda item: (-item[1], item[0])) if share > 0}


def join_paths(schema: Schema, tables: Sequence[str], heat: Mapping[str, float], context: Context) -> list[JoinPath]:
    """Grows a tree from the first table, each time by the cheapest path to a table that is not in it yet."""
    keys: dict[frozenset[str], list[ForeignKey]] = defaultdict(list)
    for key in _between_tables(schema):
        keys[frozenset((key.table, key.to_table))].append(key)
    views, hottest = {table.name for table in schema.tables if table.is_view}, max(heat.values(), default=1.0)

    def weight(pair: frozenset[str]) -> float:
        """A hop always costs something, and less by a declared key, a named one, or hot tables."""
        warmth = min(heat.get(table, 0.0) for table in pair) / hottest
        best = max(0.1 * key.is_declared + 0.1 * _fit(key, context) for key in keys[pair])
        return (0.2 + best + 0.2 * warmth) * (0.0 if (pair & views) - set(tables) else 1.0)

    weights = {pair: weight(pair) for pair in keys}
    names = sorted(table.name for table in schema.tables)
    number = {name: index for index, name in enumerate(names)}
    one, other = (np.array([number[end(pair)] for pair in weights], int) for end in (min, max))
    graph = Costs(one, other, 1 + _STEP_COST - np.array(list(weights.values())))

    def cost(path: Sequence[str]) -> float:
        hops = [frozenset(hop) for hop in pairwise(path)]
        # Two tables that merely point at the same third one are seldom meant to be joined through it.
        fans = sum(keys[a][0].to_table == keys[b][0].to_table for a, b in pairwise(hops))
        return sum(1 - weights[hop] for hop in hops) + 0.5 * fans

    joined, waiting, paths = list(tables[:1]), list(tables[1:]), []
    found: dict[tuple[str, str], list[list[str]]] = {}
    while waiting:
        for ends in ((start, end) for start in joined for end in waiting if (start, end) not in found):
            cheapest = graph.cheapest(number[ends[0]], number[ends[1]], _ALTERNATIVES)
            found[ends] = [[names[index] for index in path] for path in cheapest]
        routes = [path for (_, end), some in found.items() if end in waiting for path in some]
        path = min((path for path in routes if not set(path[1:]) & set(joined)), key=cost, default=waiting[:1])
        if len(path) > 1:
            used = [key for hop in pairwise(path) for key in _meant(keys[frozenset(hop)], context)]
            paths.append(JoinPath(tables=tuple(path), keys=tuple(used)))
        joined += [table for table in path if table not in joined]
        waiting = [table for table in waiting if table not in joined]
    own = [key for key in schema.keys if key.table == key.to_table in joined and _fit(key, context) >= _NAMED]
    return paths + [JoinPath(tables=(key.table, key.table), keys=(key,)) for key in own]


def _between_tables(schema: Schema) -> list[ForeignKey]:
    return [key for key in schema.keys if key.table != key.to_table]


def _fit(key: ForeignKey, context: Context) -> float:
    return max(max(context.named.get((key.table, column), {}).values(), default=0.0) for column in key.columns)


def _meant(keys: Sequence[ForeignKey], context: Context) -> list[ForeignKey]:
    """Of eye, hair and skin colour, those that the question names."""
    best = max(_fit(key, context) for key in keys)
    return [key for key in keys if _fit(key, context) >= _AS_GOOD * best]
