"""Entities that may be one under two names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from retrieval.records.extraction import CONCEPT, UNTYPED_NAME, VALUE_TYPES
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.text.keys import WORDS

# More entities than this with one form are a family of names, not spellings of one.
_MOST_ALIKE = 3
_SHORTEST_MISSPELT = 8


def likely_duplicates(tables: Tables, entity_id: str) -> list[str]:
    """Their ids, the most mentioned first."""
    pairs = tables.cache.get("duplicates", lambda: _pairs(tables.entities.all()))
    return [other for pair in pairs if entity_id in pair for other in pair if other != entity_id]


def _pairs(rows: Sequence[EntityRow]) -> list[tuple[str, str]]:
    """`rows` come the most mentioned first. Two are alike when one's key is a form of the other's."""
    rows = [row for row in rows if row.type not in VALUE_TYPES and "@" not in row.key]
    rank = {row.key: position for position, row in enumerate(rows)}
    alike: defaultdict[tuple[str, str], list[EntityRow]] = defaultdict(list)
    for row in rows:
        for rule, form, is_a_key in set(_forms(row)):
            if is_a_key and form in rank and not alike[rule, form]:
                alike[rule, form].append(rows[rank[form]])
            if not is_a_key or form in rank:
                alike[rule, form].append(row)
    pairs = {}
    for _, group in sorted(alike.items()):
        for other in group[1:] if len(group) <= _MOST_ALIKE else ():
            into, row = sorted((group[0], other), key=lambda each: rank[each.key])
            types = {into.type, row.type}
            if row.id != into.id and (len(types) == 1 or (UNTYPED_NAME in types and CONCEPT not in types)):
                pairs[rank[into.key], rank[row.key]] = into.id, row.id
    return [pairs[ranks] for ranks in sorted(pairs)]


def _forms(row: EntityRow) -> Iterator[tuple[str, str, bool]]:
    """Each with the rule that made it, and whether it must be another entity's whole key."""
    words = row.key.split()
    yield "spaces", "".join(words), False
    if row.type == CONCEPT:
        return
    if len(words) > 2:
        yield "initials", "".join(w[0] for w in words if w not in WORDS["function"]), True
    if len(words) > 1 and row.type in ("person", "organisation"):
        shorter = {words[-1], f"{words[0]} {words[-1]}"} if row.type == "person" else {" ".join(words[:-1])}
        yield from (("short", form, True) for form in shorter - {row.key})
    if len(row.key) >= _SHORTEST_MISSPELT and all(len(word) > 3 and word.isalpha() for word in words):
        for cut in range(len(row.key) + 1):
            yield "one letter", row.key[:cut] + row.key[cut + 1 :], False
