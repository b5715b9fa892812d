"""Passages, documents and facts as items: copies that say what was judged, whatever becomes of the library."""

from retrieval.graph.facts import fact_text
from retrieval.records.base import stable_id
from retrieval.records.documents import Document, Passage
from retrieval.records.graph import Fact, Hop
from retrieval.records.judging import Item, Judgment
from retrieval.stores.tables import Tables


def as_item(shown: Passage | Fact | Item) -> Item:
    if isinstance(shown, Item):
        return shown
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


def hop_key(step: Hop) -> str:
    edge = step.edge
    ends = (edge.source, edge.target)
    return stable_id(*(ends if edge.directed else sorted(ends)), edge.type, edge.description)


def hop_keys(item: Item) -> list[str]:
    return [hop_key(step) for step in item.fact.steps] if item.fact else []


def wrong_positions(item: Item, judgment: Judgment | None) -> list[int]:
    """Of the hops that it marks, counted from 0 in the direction in which this item is walked."""
    return [position for position, key in enumerate(hop_keys(item)) if judgment and key in judgment.wrong_hops.split()]


def document_text(tables: Tables, document_id: str) -> str:
    stored = tables.documents.stored(document_id)
    return stored.parsed.text if stored else ""


def digest(text: str) -> str:
    """The same however the text is wrapped."""
    return stable_id(*text.split())


def load_items(tables: Tables, ids: list[str]) -> dict[str, Item]:
    """By id: the library's passages as they are now, and anything else as it was kept."""
    live = {id_: passage_item(passage) for id_, passage in tables.passages.get(ids).items()}
    return tables.items.get(set(ids) - live.keys()) | live
