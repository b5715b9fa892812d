"""Paths and relations, put into words, with how strong each is and why."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Literal, NamedTuple, get_args

from retrieval.records.base import stable_id
from retrieval.records.extraction import REPORTED
from retrieval.records.graph import Edge, Fact, Hop, Strength
from retrieval.text.forms import FIELD

_STRENGTHS: tuple[Strength, ...] = get_args(Strength)


class Doubt(NamedTuple):
    """A reason why a path can be no stronger than this."""

    strength: Strength
    reason: str


UNANSWERED = Doubt("suggested", "It bears on the question, but no answer was found in it.")


def make_fact(kind: Literal["local", "global"], steps: Sequence[Hop], heat: float, doubts: Sequence[Doubt]) -> Fact:
    """It is as strong as the gravest of its doubts allows."""
    relation_ids = [step.edge.id for step in steps]
    stated = Doubt("stated", "Each hop is stated by its sentence." if len(steps) > 1 else "Its sentence states it.")
    gravest = max([stated, *doubts], key=lambda doubt: weakness(doubt.strength))
    return Fact(
        # Walked from either end, it is the same path.
        id=stable_id("fact", *min(relation_ids, relation_ids[::-1])),
        kind=kind,
        text=fact_text(steps),
        nodes=(steps[0].from_name, *(step.to_name for step in steps)),
        hops=len(steps),
        steps=tuple(steps),
        ppr_score=heat,
        semantic_score=fmean(step.edge.similarity for step in steps),
        sources=tuple(step.edge.citation for step in steps),
        strength=gravest.strength,
        reason=gravest.reason,
    )


def weakness(strength: Strength) -> int:
    return _STRENGTHS.index(strength)


def hop_doubts(steps: Sequence[Hop], *, was_read: bool = False) -> list[Doubt]:
    """`was_read` says that the reader found each hop in its sentence, so that none is a mere coincidence."""
    unworded, doubts = [step for step in steps if step.basis != "wording"], []
    turns = sum(one != other for one, other in pairwise(step.forward for step in steps if step.basis == "wording"))
    # A document's fields all point away from it, so a path through documents has to turn.
    was_read = was_read or all(step.edge.type == FIELD for step in steps)
    if len(unworded) > 1 and not was_read:
        doubts.append(Doubt("weak", f"In {len(unworded)} of its hops, the two ends merely occur together."))
    elif len(steps) > 2 and not was_read and (turns + len(unworded) > 1 or (len(steps) > 3 and (turns or unworded))):
        doubts.append(Doubt("weak", "It is long, and its hops do not all lead one way."))
    elif len(steps) > 2 and not was_read and turns:
        doubts.append(Doubt("suggested", "Each hop is stated, but they do not all lead one way."))
    for step in (step for step in steps if step.edge.type == REPORTED):
        doubts.append(Doubt("suggested", f"The link to “{step.to_name}” is only reported, and not asserted."))
    for step in unworded:
        ends = f"“{step.from_name}” and “{step.to_name}”"
        together = "share a sentence" if step.basis == "sentence" else "are in one section"
        doubts.append(Doubt("suggested", f"{ends} {together}. Read it to see how they are linked."))
    return doubts


def arrow(edge: Edge, from_id: str) -> str:
    """As read from `from_id`. The head points the way the relation is stored, and a co-occurrence has none."""
    if not edge.directed:
        return f"—[{edge.wording}]—"
    return f"—[{edge.wording}]→" if edge.source == from_id else f"←[{edge.wording}]—"


def chain_text(steps: Sequence[Hop]) -> str:
    return " ".join([steps[0].from_name, *(f"{arrow(step.edge, step.from_id)} {step.to_name}" for step in steps)])


def fact_text(steps: Sequence[Hop]) -> str:
    lines = [chain_text(steps)]
    for step in steps:
        for edge in step.told:
            simple = len(steps) == 1 and edge is step.edge
            link = "" if simple else f"{step.from_name} {arrow(edge, step.from_id)} {step.to_name}: "
            lines.append(f"{link}“{edge.description}” ({edge.citation.text})")
    return "\n".join(lines)
