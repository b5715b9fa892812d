"""The library's fields as columns, a value or several for each document, and the filters on them."""

import operator
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.records.documents import Document, DocumentField, Passage
from retrieval.records.filters import FieldFacet, FieldTest
from retrieval.stores.tables import Tables
from retrieval.text.forms import field_places
from retrieval.text.values import Kind, Value, comes_day_first, label_key, plain_value, typed, value_terms

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_BYTES_A_FIELD = 400
# Two labels that no document has together mean the same, if they share this many names, and half of the rarer's.
_SHARED_NAMES = 2
_MOST_LABELS_A_NAME = 20
_MOST_VALUES_LISTED = 1_000


class Entry(NamedTuple):
    field: DocumentField
    value: Value


@dataclass
class Column:
    """The fields of all documents whose labels mean the same."""

    # By document id, in reading order. An empty field is an entry too.
    entries: dict[str, list[Entry]] = field(default_factory=dict)

    @cached_property
    def label(self) -> str:
        return Counter(each[0].field.label for each in self.entries.values()).most_common(1)[0][0]

    @cached_property
    def kind(self) -> Kind:
        kinds = Counter(e.value.kind for each in self.entries.values() for e in each if e.value.kind != "empty")
        return kinds.most_common(1)[0][0] if kinds else "empty"

    @cached_property
    def terms(self) -> dict[str, set[str]]:
        """Ids of documents, by the terms of their values that are not running text."""
        found = defaultdict(set)
        for id_, entries in self.entries.items():
            for term in (t for each in entries if each.value.kind != "text" for t in value_terms(each.field.value)):
                found[term].add(id_)
        return dict(found)

    def filled(self, document_id: str) -> list[Entry]:
        return [entry for entry in self.entries.get(document_id, ()) if entry.value.kind != "empty"]


def columns(tables: Tables) -> dict[str, Column]:
    """By the key of each label, in the order first met. Labels that mean the same share a column."""
    documents = tables.documents.all().values()
    size = _BYTES_A_FIELD * sum(len(document.fields) for document in documents)
    return tables.cache.get("field columns", lambda: _columns(documents), lambda _: size)


def distinct_columns(tables: Tables) -> list[Column]:
    return list({id(column): column for column in columns(tables).values()}.values())


def _columns(documents: Iterable[Document]) -> dict[str, Column]:
    fields: dict[str, dict[str, list[DocumentField]]] = defaultdict(lambda: defaultdict(list))
    for document in documents:
        for each in document.fields:
            fields[label_key(each.label)][document.id].append(each)
    found = {}
    for key, held in fields.items():
        order = comes_day_first(each.value for own in held.values() for each in own)
        found[key] = Column({id_: [Entry(f, typed(f.value, order)) for f in own] for id_, own in held.items()})
    for one, other in _alike(found):
        kept, joined = found[one], found[other]
        if kept.entries.keys().isdisjoint(joined.entries):
            kept.entries |= joined.entries
            found = {key: kept if column is joined else column for key, column in found.items()}
    return found


def _alike(found: Mapping[str, Column]) -> list[tuple[str, str]]:
    """ "Vendor" and "Supplier" are known to be one by the names that both hold."""
    holders, names = defaultdict(list), Counter[str]()
    for key, column in found.items():
        own = {plain_value(e.field.value) for each in column.entries.values() for e in each if e.value.kind == "name"}
        names[key] = len(own)
        for name in own:
            holders[name].append(key)
    few = (keys for keys in holders.values() if len(keys) <= _MOST_LABELS_A_NAME)
    shared = Counter((one, other) for keys in few for at, one in enumerate(keys) for other in keys[at + 1 :])
    return [pair for pair, n in shared.most_common() if n >= max(_SHARED_NAMES, min(map(names.__getitem__, pair)) / 2)]


def with_fields(tables: Tables, tests: Iterable[FieldTest]) -> set[str]:
    """Ids of the documents that have any of a label's values, within all its bounds, for every label."""
    by_label = defaultdict(list)
    for test in tests:
        by_label[label_key(test.label)].append(test)
    passing = set(tables.documents.all())
    for key, own in by_label.items():
        column = columns(tables).get(key, Column())
        wanted = {plain_value(test.value) for test in own if test.sign == "="}
        bounds = [(test.sign, _bound(test, column)) for test in own if test.sign != "="]
        passing &= {
            id_
            for id_, entries in column.entries.items()
            for entry in entries
            if not wanted or not wanted.isdisjoint(map(plain_value, _items(entry)))
            if all(compares(entry.value, sign, bound) for sign, bound in bounds)
        }
    return passing


def compares(value: Value, sign: str, bound: Value) -> bool | None:
    """None for what cannot be compared: another kind of value, or another unit."""
    if value.number is None or bound.number is None or value.kind != bound.kind or bound.unit not in ("", value.unit):
        return None
    return bool(_COMPARISONS[sign](value.number, bound.number))


def _bound(test: FieldTest, column: Column) -> Value:
    bound = typed(test.value)
    if bound.number is None or (column.kind == "date" and bound.kind != "date"):
        raise InputError(f"The filter “{test.text}” needs a number, or for a date a day as YYYY-MM-DD.")
    return bound


def _items(entry: Entry) -> list[str]:
    return [entry.field.value, *entry.field.value.split(";")]


def field_facets(tables: Tables, document_ids: Collection[str]) -> list[FieldFacet]:
    """The fields that could sort these documents, the commonest first."""
    facets = []
    for column in distinct_columns(tables):
        held = [own for id_ in column.entries if id_ in document_ids and (own := column.filled(id_))]
        values = Counter(value for own in held for value in dict.fromkeys(entry.field.value for entry in own))
        if len(held) < 2 or len(values) < 2 or column.kind == "text":
            continue
        ordered = [e.value for own in held for e in own if e.value.kind == column.kind and e.value.number is not None]
        facet = FieldFacet(
            label=column.label, documents=len(held), values=dict(values.most_common(_MOST_VALUES_LISTED))
        )
        # "1 Fatal" and "1 Minor" begin with a number, and are yet kinds of case.
        is_scale = len({value.number for value in ordered}) > len(values) / 2 and len({v.unit for v in ordered}) == 1
        if is_scale:
            low, high = (pick(ordered, key=lambda value: value.number or 0) for pick in (min, max))
            span = {"low": low.day or low.number, "high": high.day or high.number, "unit": low.unit}
            facet = facet.model_copy(update=span)
        facets.append(facet)
    return sorted(facets, key=lambda facet: -facet.documents)


def placed_fields(tables: Tables, document: Document) -> list[tuple[DocumentField, Passage]]:
    """Each field with the passage that has its line. A long value may run on into the next."""

    def place() -> list[tuple[DocumentField, Passage]]:
        passages = tables.passages.of_document(document.id)
        return [(each, passages[at]) for each, at in field_places(document.fields, [p.content for p in passages])]

    return tables.cache.get(("placed fields", document.id), place, lambda placed: 5 * _BYTES_A_FIELD * len(placed))
