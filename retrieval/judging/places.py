"""Where judged text is in the library now. A grade follows the very same text, and nothing else."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from retrieval.judging.items import digest, document_text
from retrieval.records.documents import Document, Passage
from retrieval.records.judging import Item, ItemKind
from retrieval.stores.tables import Tables
from retrieval.stores.tables.judgments import Anchor

State = Literal["current", "split differently", "changed", "removed"]


class Place(NamedTuple):
    """`target` is the id of the passage, document or fact that has the text now; or the item's own, if it is stale."""

    target: str
    kind: ItemKind
    document_id: str
    external_id: str | None
    state: State = "current"

    @property
    def is_stale(self) -> bool:
        return self.state != "current"


def locate(tables: Tables, item_ids: Iterable[str]) -> dict[str, Place]:
    """For kept items, by id. Each is looked for once in a revision of the library."""
    known: dict[str, Place] = tables.judgments.memory("places")
    wanted = set(item_ids)
    if missing := wanted - known.keys():
        finder = _Finder(tables)
        known.update({anchor.id: finder.place(anchor) for anchor in tables.items.anchors(missing)})
    return {id_: known[id_] for id_ in wanted if id_ in known}


def successors(tables: Tables, item: Item) -> list[Passage]:
    """The passages that now share the text of one that was split differently."""
    if item.kind != "passage":
        return []
    text = document_text(tables, item.document_id)
    starts = [at for at in (text.find(item.text, item.start), text.rfind(item.text, 0, item.end)) if at >= 0]
    if not starts:
        return []
    start = min(starts, key=lambda at: abs(at - item.start))
    passages = tables.passages.of_document(item.document_id)
    return [passage for passage in passages if passage.start < start + len(item.text) and passage.end > start]


def by_external_id(tables: Tables) -> dict[str, list[Document]]:
    found: dict[str, list[Document]] = tables.judgments.memory("outside ids")
    if not found:
        grouped: dict[str, list[Document]] = {}
        for document in tables.documents.all().values():
            if document.external_id is not None:
                grouped.setdefault(document.external_id, []).append(document)
        found.update(grouped)
    return found


class _Finder:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._documents = tables.documents.all()
        self._placements = tables.passages.placements()
        self._outside = by_external_id(tables)
        self._texts: dict[str, str] = {}

    def place(self, anchor: Anchor) -> Place:
        find = {"passage": self._passage, "document": self._document, "fact": self._fact}[anchor.kind]
        return find(anchor)

    def _passage(self, anchor: Anchor) -> Place:
        if anchor.id in self._placements:
            return self._current_passage(anchor.id)
        same = self._passages_by_digest().get(anchor.digest, [])
        if anchor.document_id not in self._documents:
            # The file may have been added again from another folder. Where several documents say it, none is chosen.
            return self._current_passage(same[0][0]) if len(same) == 1 else _stale(anchor, "removed")
        here = [(abs(start - anchor.start), id_) for id_, document, start in same if document == anchor.document_id]
        if here:
            return self._current_passage(min(here)[1])
        text = self._tables.items.get([anchor.id])[anchor.id].text
        return _stale(anchor, "split differently" if text in self._text(anchor.document_id) else "changed")

    def _document(self, anchor: Anchor) -> Place:
        own = [self._documents[anchor.document_id]] if anchor.document_id in self._documents else []
        candidates = own if anchor.external_id is None else self._outside.get(anchor.external_id, [])
        for document in candidates:
            if digest(self._text(document.id)) != anchor.digest:
                continue
            if document.passages == 1 and document.external_id is not None:
                # One text, so judges of the document and judges of the passage have judged the same thing.
                return self._current_passage(self._tables.passages.of_document(document.id)[0].id)
            return Place(document.id, "document", document.id, document.external_id)
        return _stale(anchor, "changed" if candidates else "removed")

    def _fact(self, anchor: Anchor) -> Place:
        fact = self._tables.items.get([anchor.id])[anchor.id].fact
        stated = fact is not None and all(self._tables.items.is_stated(step.edge) for step in fact.steps)
        return Place(anchor.id, "fact", "", None, "current" if stated else "changed")

    def _current_passage(self, passage_id: str) -> Place:
        document_id = self._placements[passage_id].document_id
        return Place(passage_id, "passage", document_id, self._documents[document_id].external_id)

    def _text(self, document_id: str) -> str:
        if document_id not in self._texts:
            self._texts[document_id] = document_text(self._tables, document_id)
        return self._texts[document_id]

    def _passages_by_digest(self) -> dict[str, list[tuple[str, str, int]]]:
        found: dict[str, list[tuple[str, str, int]]] = self._tables.judgments.memory("digests")
        if not found:
            grouped: dict[str, list[tuple[str, str, int]]] = {}
            for id_, document_id, start, text in self._tables.items.passage_texts():
                grouped.setdefault(digest(text), []).append((id_, document_id, start))
            found.update(grouped)
        return found


def _stale(anchor: Anchor, state: State) -> Place:
    return Place(anchor.id, anchor.kind, anchor.document_id, anchor.external_id, state)
