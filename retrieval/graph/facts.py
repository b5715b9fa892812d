"""Paths and relations, put into words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Literal

from retrieval.records.base import stable_id
from retrieval.records.graph import Edge, Fact, Hop


def make_fact(
    kind: Literal["local", "global"],
    path: Sequence[str],
    edges: Sequence[Sequence[Edge]],
    names: Mapping[str, str],
    heat: float,
    *,
    connects_named: bool = False,
) -> Fact:
    """`edges` has, for each hop, the relations between its two entities, the best first."""
    steps = tuple(
        Hop(
            from_id=here,
            from_name=names[here],
            to_id=there,
            to_name=names[there],
            forward=best.source == here,
            edge=best,
            parallel=tuple(others),
        )
        for (here, there), (best, *others) in zip(pairwise(path), edges, strict=True)
    )
    relation_ids = [step.edge.id for step in steps]
    return Fact(
        # Walked from either end, it is the same path.
        id=stable_id("fact", *min(relation_ids, relation_ids[::-1])),
        kind=kind,
        text=fact_text(steps),
        nodes=tuple(names[id_] for id_ in path),
        hops=len(steps),
        steps=steps,
        ppr_score=heat,
        semantic_score=fmean(step.edge.similarity for step in steps),
        sources=tuple(step.edge.citation for step in steps),
        connects_named=connects_named,
    )


def arrow(edge: Edge, from_id: str) -> str:
    """As read from `from_id`. The head points the way the relation is stored, and a co-occurrence has none."""
    if not edge.directed:
        return f"—[{edge.type}]—"
    return f"—[{edge.type}]→" if edge.source == from_id else f"←[{edge.type}]—"


def chain_text(steps: Sequence[Hop]) -> str:
    return " ".join([steps[0].from_name, *(f"{arrow(step.edge, step.from_id)} {step.to_name}" for step in steps)])


def fact_text(steps: Sequence[Hop]) -> str:
    lines = [chain_text(steps)]
    for step in steps:
        for edge in told_edges(step):
            simple = len(steps) == 1 and edge is step.edge
            link = "" if simple else f"{step.from_name} {arrow(edge, step.from_id)} {step.to_name}: "
            lines.append(f"{link}“{edge.description}” ({edge.citation.text})")
    return "\n".join(lines)


def told_edges(step: Hop) -> list[Edge]:
    """A hop's best relation, and each parallel one that says something else of the two entities."""
    told = {(step.edge.type, step.edge.source): step.edge}
    for edge in step.parallel:
        if edge.directed:
            told.setdefault((edge.type, edge.source), edge)
    return list(told.values())
