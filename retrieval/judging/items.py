"""Items: copies of the passages, documents and facts that were judged, and where the library has their text now."""

from collections.abc import Iterable

from retrieval.graph.facts import Doubt, fact_text, make_fact
from retrieval.records.base import stable_id
from retrieval.records.documents import Document, Passage
from retrieval.records.grading import ItemLocation, ItemState
from retrieval.records.graph import Edge, Fact, Hop
from retrieval.records.judging import OMISSION, Item, digest, hop_key, stands_in, unspaced
from retrieval.records.search import Chain
from retrieval.stores.tables import Tables
from retrieval.stores.tables.judgments import ItemAnchor

Shown = Passage | Fact | Chain | Item


def as_item(shown: Shown) -> Item:
    if isinstance(shown, Item):
        return shown
    if isinstance(shown, Chain):
        return chain_item(shown)
    return fact_item(shown) if isinstance(shown, Fact) else passage_item(shown)


def passage_item(passage: Passage) -> Item:
    return Item(
        id=passage.id,
        kind="passage",
        document_id=passage.document_id,
        external_id=passage.external_id,
        digest=digest(passage.content),
        start=passage.start,
        end=passage.end,
        citation=passage.citation.text,
        text=passage.content,
    )


def document_item(tables: Tables, document: Document) -> Item:
    text = document_text(tables, document.id)
    return Item(
        id=stable_id("judged document", document.external_id or document.id, digest(text)),
        kind="document",
        document_id=document.id,
        external_id=document.external_id,
        digest=digest(text),
        end=len(text),
        citation=" — ".join(filter(None, (document.title, document.author))),
        text=text,
    )


def fact_item(fact: Fact) -> Item:
    """Its id comes from entities, types and sentences, and so outlives the passages that held them."""
    steps = tuple(step.model_copy(update={"parallel": ()}) for step in fact.steps)
    keys, text = [hop_key(step) for step in steps], fact_text(steps)
    id_ = stable_id("judged fact", *min(keys, keys[::-1]))
    return Item(id=id_, kind="fact", digest=id_, fact=fact.model_copy(update={"steps": steps, "text": text}), text=text)


def chain_item(chain: Chain) -> Item:
    """As a path with one hop for each passage: from the first document, over each bridge, to the last."""
    links, steps = chain.links, []
    bridges = [link.bridge or "Also needed" for link in links[1:]]
    stops = [links[0].citation.original_document, *bridges, links[-1].citation.original_document]
    for number, link in enumerate(links):
        departure = [after.bridge_sentence for after in links[number + 1 : number + 2]]
        quoted = OMISSION.join(filter(None, dict.fromkeys([link.arrival_sentence, link.sentence, *departure])))
        start, end = stops[number : number + 2]
        # Only a bridge is known by its name, so the first and the last stop stay two even in one document.
        ends = stable_id(start if number else "start"), stable_id(end if departure else "end")
        edge = Edge(
            id=stable_id(*ends, quoted),
            source=ends[0],
            target=ends[1],
            type="passage",
            phrase=f"passage {number + 1}",
            directed=False,
            description=quoted,
            confidence=1.0,
            citation=link.citation,
            similarity=0.0,
            weight=0.0,
        )
        steps.append(Hop(from_id=ends[0], from_name=start, to_id=ends[1], to_name=end, forward=True, edge=edge))
    doubt = Doubt("suggested", "Each passage was found for one step of the question.")
    return fact_item(make_fact("local", steps, chain.score, [doubt])).model_copy(update={"kind": "chain"})


def document_text(tables: Tables, document_id: str) -> str:
    stored = tables.documents.stored(document_id)
    return stored.parsed.text if stored else ""


def load_items(tables: Tables, ids: list[str]) -> dict[str, Item]:
    """By id: the library's passages as they are now, and anything else as it was kept."""
    live = {id_: passage_item(passage) for id_, passage in tables.passages.get(ids).items()}
    return tables.items.get(set(ids) - live.keys()) | live


def locate(tables: Tables, item_ids: Iterable[str]) -> dict[str, ItemLocation]:
    """For kept items, by id. Each is looked for once in a revision of the library."""
    known: dict[str, ItemLocation] = tables.cache.get("item locations", dict)
    wanted = set(item_ids)
    if missing := wanted - known.keys():
        locator = Locator(tables)
        known.update({anchor.id: locator.place(anchor) for anchor in tables.items.anchors(missing)})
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
    def load() -> dict[str, list[Document]]:
        found: dict[str, list[Document]] = {}
        for document in tables.documents.all().values():
            if document.external_id is not None:
                found.setdefault(document.external_id, []).append(document)
        return found

    return tables.cache.get("documents by outside id", load)


class Locator:
    """A grade follows the very same text, and nothing else. The item may come from another library."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._documents = tables.documents.all()
        self._placements = tables.passages.placements()
        self._outside = by_external_id(tables)
        self._texts: dict[str, str] = {}

    def place(self, anchor: ItemAnchor | Item) -> ItemLocation:
        if anchor.kind == "document":
            return self._document(anchor)._replace(is_whole=True)
        return self._passage(anchor) if anchor.kind == "passage" else self._fact(anchor)

    def _passage(self, anchor: ItemAnchor | Item) -> ItemLocation:
        if anchor.id in self._placements:
            return self._current_passage(anchor.id)
        same = self._tables.cache.get("passages by digest", self._passages_by_digest).get(anchor.digest, [])
        home = self._home(anchor, [(document_id, start) for _, document_id, start in same])
        if here := [(abs(start - anchor.start), id_) for id_, document_id, start in same if document_id == home]:
            return self._current_passage(min(here)[1])
        if home is not None:
            return _stale(anchor, "split differently" if self._item(anchor).text in self._text(home) else "changed")
        if len(same) == 1:
            return self._current_passage(same[0][0])._replace(is_copy=True)
        return _stale(anchor, "removed")

    def _home(self, anchor: ItemAnchor | Item, holders: list[tuple[str, int]]) -> str | None:
        """Its document, which has another id if the file was added again from elsewhere.

        `holders` are the documents that have its text, each with the offset. They are told apart by title, then offset.
        """
        if anchor.document_id in self._documents:
            return anchor.document_id
        titled = [(id_, start) for id_, start in holders if _is_cited(self._documents[id_], anchor.citation)]
        for ids in ({id_ for id_, _ in titled}, {id_ for id_, start in titled if start == anchor.start}):
            if len(ids) == 1:
                return ids.pop()
        return None

    def _document(self, anchor: ItemAnchor | Item) -> ItemLocation:
        if anchor.external_id is not None:
            candidates = self._outside.get(anchor.external_id, [])
        elif anchor.document_id in self._documents:
            candidates = [self._documents[anchor.document_id]]
        else:
            candidates = [document for document in self._documents.values() if _is_cited(document, anchor.citation)]
        for document in candidates:
            if digest(self._text(document.id)) != anchor.digest:
                continue
            if document.passages == 1 and document.external_id is not None:
                # One text, so judges of the document and judges of the passage have judged the same thing.
                return self._current_passage(self._tables.passages.of_document(document.id)[0].id)
            return ItemLocation(document.id, "document", document.id, document.external_id)
        return _stale(anchor, "changed" if candidates else "removed")

    def _fact(self, anchor: ItemAnchor | Item) -> ItemLocation:
        stated = all(self._holds(hop.edge) for hop in self._item(anchor).hops)
        return ItemLocation(anchor.id, anchor.kind, "", None, "current" if stated else "changed")

    def _holds(self, edge: Edge) -> bool:
        """An edge with no weight is no relation of the library. It lasts as long as its sentence does."""
        if edge.weight:
            return self._tables.items.is_stated(edge)
        own, title = edge.citation.document_id, edge.citation.original_document
        ids = [own] if own in self._documents else [d.id for d in self._documents.values() if _is_cited(d, title)]
        return any(stands_in(edge.description, unspaced(self._text(id_))) for id_ in ids)

    def _item(self, anchor: ItemAnchor | Item) -> Item:
        return anchor if isinstance(anchor, Item) else self._tables.items.get([anchor.id])[anchor.id]

    def _current_passage(self, passage_id: str) -> ItemLocation:
        document_id = self._placements[passage_id].document_id
        return ItemLocation(passage_id, "passage", document_id, self._documents[document_id].external_id)

    def _text(self, document_id: str) -> str:
        if document_id not in self._texts:
            self._texts[document_id] = document_text(self._tables, document_id)
        return self._texts[document_id]

    def _passages_by_digest(self) -> dict[str, list[tuple[str, str, int]]]:
        found: dict[str, list[tuple[str, str, int]]] = {}
        for id_, document_id, start, text in self._tables.items.passage_texts():
            found.setdefault(digest(text), []).append((id_, document_id, start))
        return found


def _is_cited(document: Document, citation: str) -> bool:
    return f"{citation} — ".startswith((f"{document.title} — ", f"{document.label} — "))


def _stale(anchor: ItemAnchor | Item, state: ItemState) -> ItemLocation:
    return ItemLocation(anchor.id, anchor.kind, anchor.document_id, anchor.external_id, state)
