"""Passages grouped by subject: Leiden communities in the graph that joins each passage to those most like it.

They form one tree for the whole library. A branch is worked out when it is first needed, so adding costs nothing.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from graspologic_native import leiden
from scipy import sparse

from retrieval.index.fields import placed_fields
from retrieval.providers.embedder import Vectors
from retrieval.records.documents import Document
from retrieval.stores.tables import Tables
from retrieval.text.forms import is_form
from retrieval.text.values import typed

MOST_COMMUNITIES = 24
_USUAL_COMMUNITIES, _USUAL_PARTS = 23, 7
_SMALLEST_SPLIT = 8
_NEIGHBOURS = 30
# A passage that opens with the same characters in two forms is printed on the form.
_OPENING = 150
_OPENING_FIELDS, _LONGEST_KIND = 12, 80
# Cosines of wording run far lower than those of meaning.
_WORDING_WEIGHT = 6.0
_COMMONEST = 500
# Comparing every pair grows with the square. Past this many, the rest join the community that they are most like.
_MOST_COMPARED = 6_000
_ROWS_AT_ONCE = 500
_RESOLUTIONS_TRIED = 5
_ID = re.compile(r"([0-9a-f]+)-(\d{1,2})")


class Community(NamedTuple):
    # The most typical first.
    passages: tuple[str, ...]
    depth: int

    @property
    def id(self) -> str:
        """Says "the community at this depth that has this passage", which keeps its sense as the library changes."""
        return f"{self.passages[0]}-{self.depth}"


def whole_library(tables: Tables) -> Community:
    def load() -> Community:
        # In an order that depends on the text alone, so that the same files give the same themes anywhere.
        keys = tables.passages.vector_keys(tables.passages.placements())
        return Community(tuple(sorted(keys, key=lambda id_: (keys[id_], id_))), 0)

    return tables.cache.get("whole library", load)


def parts_of(tables: Tables, community: Community) -> list[Community]:
    """The largest first. A community that is too small or too uniform to split has none."""
    if len(community.passages) < (_SMALLEST_SPLIT if community.depth else 2):
        return []
    # Not `cache.get`, which would keep other searches waiting.
    parts: list[Community] | None = tables.cache.held(key := ("parts of", community.id))
    if parts is None:
        ids = community.passages
        units = _units(tables, ids)
        count = usual_count(len(units)) if community.depth == 0 else min(usual_count(len(units) // 2), _USUAL_PARTS)
        held = tables.passages.vectors(ids)
        vectors = np.stack([np.mean([held[id_] for id_ in unit.telling], axis=0) for unit in units])
        is_divisible = len(units) >= (_SMALLEST_SPLIT if community.depth else 2)
        groups = _by_kind(units, vectors, count) if is_divisible and all(unit.kinds for unit in units) else []
        if is_divisible and not groups:
            groups = group(vectors, lambda rows: _features(tables, [units[row] for row in rows]), count)
        parts = [_joined([units[row] for row in rows], community.depth + 1) for rows in groups if len(groups) > 1]
        tables.cache.put(key, parts, lambda _: 8 * len(ids))
    return parts


class _Unit(NamedTuple):
    """What stays together: a passage, or a whole form. Else a collection's themes would be its form's sections."""

    # Those that say most of the case: its prose, which no other form has too.
    telling: Sequence[str]
    rest: Sequence[str] = ()
    kinds: Sequence[str] = ()


def _units(tables: Tables, ids: Sequence[str]) -> list[_Unit]:
    places, documents, forms = tables.passages.placements(), tables.documents.all(), defaultdict(list)
    for id_ in ids:
        if is_form(document := documents[places[id_].document_id], document.passages):
            forms[document.id].append(id_)
    if len(forms) < 2:
        return [_Unit([id_]) for id_ in ids]
    units = [_Unit([id_]) for id_ in ids if places[id_].document_id not in forms]
    passages = tables.passages.get(id_ for own in forms.values() for id_ in own)
    repeats = Counter(passage.content[:_OPENING] for passage in passages.values())
    for document_id, own in forms.items():
        listed = {passage.id for _, passage in placed_fields(tables, documents[document_id])}
        telling = [id_ for id_ in own if id_ not in listed and repeats[passages[id_].content[:_OPENING]] == 1] or own
        units.append(_Unit(telling, [id_ for id_ in own if id_ not in telling], kinds_of_case(documents[document_id])))
    return units


def kinds_of_case(form: Document) -> list[str]:
    """Its title, and the opening fields that others could share: a form begins with what sort of case it is."""
    shared = (each for each in form.fields[:_OPENING_FIELDS] if len(each.text) <= _LONGEST_KIND)
    kinds = (each.text for each in shared if typed(each.value).kind not in ("empty", "date", "code"))
    return list(dict.fromkeys((form.title, *kinds)))


def _by_kind(units: Sequence[_Unit], vectors: Vectors, count: int) -> list[list[int]]:
    """Forms in groups that share a field's value, the one whose prose is most alike first; then the rest together."""
    vectors, left, groups = _unit(vectors - vectors.mean(axis=0)), set(range(len(units))), list[list[int]]()
    while len(groups) < min(count + 1, MOST_COMMUNITIES - 1):
        having = defaultdict(list)
        for row in sorted(left):
            for kind in units[row].kinds:
                having[kind].append(row)
        if not (able := [rows for rows in having.values() if 1 < len(rows) <= len(units) / 2]):
            break
        groups.append(max(able, key=lambda rows: float(np.linalg.norm(vectors[rows].sum(axis=0)))))
        left -= set(groups[-1])
    return sorted(filter(None, [*groups, sorted(left)]), key=len, reverse=True) if groups else []


def printed_on_forms(tables: Tables, ids: Sequence[str]) -> set[str]:
    """Those of the passages that are a form's fields or its small print, where it also has prose of its own."""
    return {id_ for unit in _units(tables, ids) for id_ in unit.rest}


def _joined(units: Sequence[_Unit], depth: int) -> Community:
    by_turn = (id_ for turn in zip_longest(*(unit.telling for unit in units)) for id_ in turn if id_)
    return Community((*by_turn, *(id_ for unit in units for id_ in unit.rest)), depth)


def find_community(tables: Tables, id_: str) -> Community | None:
    """None when the id is no community's, or its passage has left the library."""
    if not (match := _ID.fullmatch(id_)) or match[1] not in tables.passages.placements():
        return None
    community = whole_library(tables)
    while community.depth < int(match[2]) and (parts := parts_of(tables, community)):
        community = next(part for part in parts if match[1] in part.passages)
    return community


def usual_count(passages: int) -> int:
    return max(2, min(round(0.9 * math.sqrt(passages)), _USUAL_COMMUNITIES))


def group(vectors: Vectors, features: Callable[[list[int]], Iterable[list[str]]], count: int) -> list[list[int]]:
    """The rows in about `count` groups: the largest first, and in each its most typical row first."""
    # What all of them share says nothing about how they differ.
    vectors = _unit(vectors - vectors.mean(axis=0))
    compared = np.arange(0, len(vectors), math.ceil(len(vectors) / _MOST_COMPARED))
    found = _detect(_nearest(vectors[compared], tf_idf(features(compared.tolist()))), count)
    cores = [compared[rows] for rows in found[:MOST_COMMUNITIES] if len(rows) > 1]
    if len(cores) < 2:
        return [list(range(len(vectors)))]
    likeness = vectors @ _unit(np.stack([vectors[rows].mean(axis=0) for rows in cores])).T
    labels = likeness.argmax(axis=1)
    for label, rows in enumerate(cores):
        labels[rows] = label
    typical_first = np.argsort(-likeness[np.arange(len(labels)), labels], kind="stable")
    groups = (typical_first[labels[typical_first] == label].tolist() for label in range(len(cores)))
    return sorted(groups, key=len, reverse=True)


def _features(tables: Tables, units: Sequence[_Unit]) -> Iterator[list[str]]:
    """Of each unit: its entities, its terms with those of its headings, and each pair of terms in a row."""
    ids = [id_ for unit in units for id_ in unit.telling]
    stats, terms, entities = tables.entities.stats(), tables.passages.terms(ids), defaultdict(list)
    for link in tables.mentions.in_passages(ids):
        if not stats[link.entity_id].is_value:
            entities[link.passage_id].append(link.entity_id)
    for unit in units:
        held = ((entities[id_], terms[id_].content, terms[id_].title) for id_ in unit.telling)
        yield [f for own, content, title in held for f in (*own, *content, *title, *map(" ".join, pairwise(content)))]


def tf_idf(rows: Iterable[Iterable[str]]) -> sparse.csr_array:
    """Each row has length 1, over the features that several rows have, though not so many as to say little."""
    numbers: dict[str, int] = {}
    numbered = [np.array([numbers.setdefault(f, len(numbers)) for f in row], dtype=np.int32) for row in rows]
    starts, columns = np.cumsum([0, *map(len, numbered)]), np.concatenate(numbered)
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(numbered), len(numbers)))
    matrix.sum_duplicates()
    held = np.bincount(matrix.indices, minlength=len(numbers))[matrix.indices]
    matrix.data = (1 + np.log(matrix.data)) * np.log((len(numbered) + 1) / held) * ((held > 1) & (held <= _COMMONEST))
    matrix.eliminate_zeros()
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix.astype(np.float32)


def _nearest(vectors: Vectors, wording: sparse.csr_array) -> list[tuple[str, str, float]]:
    """An edge from each row to those most like it, in meaning and in wording."""
    count = min(_NEIGHBOURS, max(len(vectors) // 6, 1))
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for first in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        likeness = vectors[rows] @ vectors.T + _WORDING_WEIGHT * (wording[rows] @ wording.T).toarray()
        np.fill_diagonal(likeness[:, rows], -np.inf)
        for row, columns in enumerate(np.argpartition(-likeness, count - 1)[:, :count].tolist(), first):
            for column in columns:
                weights[min(row, column), max(row, column)] += max(float(likeness[row - first, column]), 0.01)
    return [(str(one), str(other), weight) for (one, other), weight in sorted(weights.items())]


def _detect(edges: list[tuple[str, str, float]], count: int) -> list[list[int]]:
    """Leiden's resolution is moved until it gives about `count` communities. The largest first."""
    resolution, tried = 1.0, []
    for _ in range(_RESOLUTIONS_TRIED):
        members = defaultdict(list)
        for node, label in leiden(edges, resolution=resolution, iterations=3, seed=1)[1].items():
            members[label].append(int(node))
        tried.append(sorted(map(sorted, members.values()), key=lambda rows: (-len(rows), rows)))
        if abs(len(members) - count) <= count / 20:
            break
        resolution *= (count / len(members)) ** 1.3
    return min(tried, key=lambda found: abs(len(found) - count))


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return unit
