"""What the Knowledge Graph page shows, as its URL says, and the ways to change that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import streamlit as st
from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.graph import Fact, GraphOptions, GraphTrace, Relation
from retrieval.workbench import Workbench
from ui.filters import filter_words
from ui.holdings import holdings
from ui.links import Link, current_parameters, to_documents
from ui.network.argument import Objection
from ui.network.conclusion import Conclusion
from ui.network.scene import DEFAULT_SIZE, global_facts
from ui.state import read, update

NOTHING_CHOSEN = {"node": None, "edge": None, "path": None}
NOT_STEERED = {"pinned": None, "expanded": None, "excluded": None, "focus": None}
ALL_PATHS = "all"
STEERING = {"pinned": "Pinned", "expanded": "Expanded", "excluded": "Left out"}
TYPES = {"entity_types": "Entity types", "relation_types": "Relation types"}
_PUT_ASIDE = "steering_of_question"
_ID = re.compile(r"[0-9a-f]{16}")


class GraphView(Record):
    mode: Literal["ask", "connect", "entities"] = "ask"
    q: str = ""
    # The entities to connect, and by how many paths.
    start: str = ""
    end: str = ""
    count: int = Field(default=3, ge=1, le=10)
    step: Literal["seeds", "subgraph", "heat", "paths"] = "paths"
    size: int = Field(default=DEFAULT_SIZE, ge=1)
    passages: bool = False
    # What is chosen: a fact's id or ALL_PATHS, without which the first path is open, and a node or an edge to inspect.
    path: str = ""
    node: str = ""
    edge: str = ""
    # Nodes to carry over to the Document Library.
    selection: tuple[str, ...] = ()

    @property
    def is_asked(self) -> bool:
        return bool(self.start and self.end if self.mode == "connect" else self.mode == "ask" and self.q.strip())


@dataclass(frozen=True)
class Asked:
    """All that the page's parts need to know."""

    library: Workbench
    view: GraphView
    filters: Filters
    options: GraphOptions

    @cached_property
    def objection(self) -> Objection:
        return self.library.judging.findings.doubts().about

    def chosen(self, trace: GraphTrace) -> list[Fact]:
        """The paths that are open."""
        if self.view.path == ALL_PATHS:
            return []
        wanted = [fact for fact in (*trace.paths, *global_facts(trace)) if fact.id == self.view.path]
        return wanted or Conclusion.of(trace).leading

    def ends(self, trace: GraphTrace) -> set[str]:
        """What was asked about, and where the open paths begin and end. No way leads around those."""
        ends = {id_ for fact in self.chosen(trace) for id_ in (fact.steps[0].from_id, fact.steps[-1].to_id)}
        return ends | {seed.id for seed in trace.seeds if seed.reason != "matched"}

    def name(self, entity: str) -> str:
        name = holdings(self.library).entity(entity)[0]
        return "an entity that is no longer in the library" if _ID.fullmatch(name) else name

    def steering(self) -> list[tuple[str, str, str]]:
        """Each option's field and value that steers the search, with the same in words."""
        return [
            (field, value, f"{label}: {self.name(value) if field in STEERING else value}")
            for field, label in (STEERING | TYPES).items()
            for value in getattr(self.options, field)
        ]

    def conditions(self, trace: GraphTrace) -> list[str]:
        """What a download must say, for its reader to know that this was not the plain search."""
        focus = [f"Only the documents on {trace.focus.label}"] if trace.focus else []
        steering = (words for _, _, words in self.steering())
        return [*filter_words(holdings(self.library), self.filters), *focus, *steering]

    def steer(self, field: str, entity_id: str) -> None:
        """Turn one of STEERING on or off. An entity that is left out is neither pinned nor expanded."""
        changes: dict[str, object] = {
            other: [id_ for id_ in getattr(self.options, other) if id_ != entity_id]
            for other in STEERING
            if other == field or "excluded" in (field, other)
        }
        if entity_id not in getattr(self.options, field):
            changes[field] = (*getattr(self.options, field), entity_id)
        update(**changes, **(NOTHING_CHOSEN if field == "excluded" else {}))

    def switch(self, mode: str, **changes: object) -> None:
        """Steering belongs to the search that it was given for. A question's is put aside until the user is back."""
        if self.view.mode == "ask":
            st.session_state[_PUT_ASIDE] = self.view.q, {name: current_parameters().get(name) for name in NOT_STEERED}
        question, steering = st.session_state.get(_PUT_ASIDE, ("", {}))
        steering = steering if mode == "ask" and question == self.view.q else {}
        update(**NOTHING_CHOSEN | NOT_STEERED | steering | changes, mode=mode, entity=None)

    def passages_of(self, question: str, relations: Sequence[Relation]) -> Link:
        """The Document Library on exactly the passages cited, with each relation's sentence marked.

        Their sections are its filter, so they show as chips, and a new search keeps to them.
        """
        cited = [(relation.citation.passage_id, relation.description) for relation in relations]
        sections = Filters.from_citations(relation.citation for relation in relations).sections
        ids, marks = (tuple(dict.fromkeys(column)) for column in zip(*cited, strict=True))
        return to_documents(question, self.filters.model_copy(update={"sections": sections}), ids=ids, marks=marks)

    def carried(self, entity_ids: Sequence[str]) -> Filters:
        """The filters, narrowed to these nodes: a document to itself, and a field's value to that field."""
        own = self.library.browse.carried(entity_ids)
        narrowed = {name: getattr(own, name) for name in own.active}
        fields = tuple(dict.fromkeys((*self.filters.fields, *own.fields)))
        return self.filters.model_copy(update=narrowed | {"fields": fields})

    def select(self, entity_id: str) -> None:
        """Add it to the nodes that are to be carried to the Document Library, or take it out."""
        others = [id_ for id_ in self.view.selection if id_ != entity_id]
        update(selection=others if entity_id in self.view.selection else [*others, entity_id])

    def pick(self, picked: Mapping[str, str]) -> None:
        """A click on the picture."""
        if "adding" in picked and self.library.browse.entities_by_id([picked.get("node", "")]):
            self.select(picked["node"])
        elif "route" in picked:
            update(node=None, edge=None, path=picked["route"])
        else:
            update(node=picked.get("node"), edge=picked.get("edge"))


def read_asked(library: Workbench) -> Asked:
    return Asked(library, read(GraphView), read(Filters), library.preferences.with_tuned(read(GraphOptions)))


def ask(question: str) -> None:
    update(q=question, step=None, **NOTHING_CHOSEN, **NOT_STEERED)
