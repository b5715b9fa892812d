"""Finding the library's entities by name, alone or within a text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from retrieval.records.documents import Document
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityStats
from retrieval.stores.tables.mentions import resolve
from retrieval.text.keys import entity_key, is_filler, without_qualifier
from retrieval.text.sentences import sentence_spans
from retrieval.text.subjects import SELF_NAMES, short_name
from retrieval.text.words import STOP_WORDS, terms

_WORD = re.compile(r"\w+(?:['’]\w+)*[+#]*")
_BREAK = re.compile(r"[^\w -]")
_OWNED = re.compile(r"(.+?)['’]s? (.+)")
_LONGEST_NAME = 14
_LONGEST_ACTION = 5
_PLAIN_USES_A_NAME = 8
_JOINING = frozenset(("and", "or", "but"))


class NameSpan(NamedTuple):
    entity_id: str
    text: str
    start: int
    end: int
    # It stands for a proper name here, and not for an everyday phrase that is spelled like one.
    is_name: bool


def entities_by_key(tables: Tables, keys: set[str]) -> dict[str, str]:
    """Entity ids for the keys that have one, through merges, short forms and users' names."""
    stats, redirects = tables.entities.stats(), tables.edits.redirects()
    renamed = {entity_key(name): id_ for id_, name in tables.entities.renames().items()}
    resolved = {key: renamed.get(key) or resolve(key, redirects) for key in keys if key}
    return {key: id_ for key, id_ in resolved.items() if id_ is not None and id_ in stats}


def find_entities(tables: Tables, name_or_id: str, within: Collection[str] | None = None) -> list[str]:
    """The entity with this id or name; failing that, those that have it as an alias.

    With `within`, a name counts only if those passages, or a user, call the entity by it.
    """
    if name_or_id in tables.entities.stats():
        return [name_or_id]
    key = entity_key(name_or_id)
    found = list(entities_by_key(tables, {key}).values())
    found = found or tables.cache.get("aliases", lambda: _by_alias(tables)).get(key, [])
    return [id_ for id_ in found if _is_called(tables, id_, key, within)]


def _is_called(tables: Tables, entity_id: str, key: str, within: Collection[str] | None) -> bool:
    # An entity with one key and no alias is in a scope under that key, or not at all.
    if within is None or (entity_id == resolve(key, {}) and key not in _joined_keys(tables)):
        return True
    if key in tables.mentions.keys_within(entity_id, within):
        return True
    row = tables.entities.get([entity_id], within).get(entity_id)
    merged_into = {edit.value for edit in tables.edits.all() if edit.kind == "merge"}
    return row is not None and key in {*map(entity_key, (row.name, *row.aliases)), *merged_into}


def _joined_keys(tables: Tables) -> set[str | None]:
    return tables.cache.get("joined keys", lambda: set(tables.edits.redirects().values()))


def _by_alias(tables: Tables) -> dict[str, list[str]]:
    found = defaultdict(list)
    for row in tables.entities.otherwise_named():
        for key in set(map(entity_key, (row.name, *row.aliases))):
            found[key].append(row.id)
    return found


def name_spans(tables: Tables, text: str, within: Collection[str] | None = None) -> list[NameSpan]:
    """Every stretch of the text that is an entity's name, nested ones included."""
    words = list(_WORD.finditer(text))
    spans = {
        (first.start(), last.end()): entity_key(text[first.start() : last.end()])
        for index, first in enumerate(words)
        for last in words[index : index + _LONGEST_NAME]
        # No name begins inside brackets and goes on outside them.
        if ")" not in text[first.end() : last.start()].partition("(")[0]
    }
    found = entities_by_key(tables, set(spans.values()))
    stats = tables.entities.stats()
    return [
        NameSpan(found[key], text[start:end], start, end, _is_name(tables, text, start, end, stats[found[key]]))
        for (start, end), key in spans.items()
        if key in found
        and _could_be_a_name(text[start:end], key, start)
        and _is_called(tables, found[key], key, within)
    ]


def longest_spans(spans: list[NameSpan]) -> list[NameSpan]:
    """One span for each entity whose name is not inside a longer one, in the order of the text."""
    kept, reach = dict[str, NameSpan](), -1
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > reach:
            kept.setdefault(span.entity_id, span)
            reach = span.end
    return list(kept.values())


def places_of(text: str, spellings: Iterable[str], *, loosely: bool = False) -> list[tuple[int, int]]:
    """Where the text has the longest of these spellings that it has at all, in any case or number.

    `loosely` lets one more word stand inside, as "foreign currency exchange" has "foreign exchange", or a few between
    an action and its doer, as "consumers are now spending" has "consumer spending".
    """
    keys = _word_keys(text)
    for wanted in _spelled_keys(tuple(spellings)):
        firsts = [at for at, key in enumerate(keys) if key == wanted[0]] if wanted[0] in keys else []
        runs = [(at, at + len(wanted)) for at in firsts if keys[at : at + len(wanted)] == wanted]
        if loosely and not runs:
            runs = [(at, at + len(wanted) + 1) for at in firsts if _is_widened(keys[at : at + len(wanted) + 1], wanted)]
        if loosely and not runs and len(wanted) == 2 and wanted[1].endswith("ing"):
            ends = ((at, end) for at in firsts for end in range(at + 2, min(at + _LONGEST_ACTION, len(keys))))
            runs = [(at, end + 1) for at, end in ends if keys[end] == wanted[1] and _JOINING.isdisjoint(keys[at:end])]
        words = list(_WORD.finditer(text)) if runs else []
        places = [
            (words[at].start(), words[end - 1].end() - 2 * words[end - 1][0].endswith(("'s", "’s")))
            for at, end in runs
            if end - at == len(wanted) or not _BREAK.search(text, words[at].end(), words[end - 1].start())
        ]
        if places:
            return places
    return []


def as_called_in(document: Document, spellings: Sequence[str]) -> tuple[str, ...]:
    """These spellings and more, as a report calls its subject "the Company", and "Acme's revenue" just "revenue"."""
    subject = entity_key(short_name(document.subject))
    if subject and subject in map(entity_key, spellings):
        return *spellings, *SELF_NAMES
    owned = filter(None, map(_OWNED.fullmatch, spellings if subject else ()))
    return *spellings, *(match[2] for match in owned if entity_key(short_name(match[1])) == subject)


def shared_sentences(text: str, one: Sequence[str], other: Sequence[str], most: int = 1) -> str:
    """The shortest stretch of up to `most` sentences that has a spelling of each, apart. Empty if there is none."""

    def has_both(stretch: str) -> bool:
        ones, others = (places_of(stretch, spellings, loosely=True) for spellings in (one, other))
        return any(b <= c or d <= a for a, b in ones for c, d in others)

    spans = sentence_spans(text) if has_both(text) else []
    for count in range(most):
        stretches = (text[start:end] for (start, _), (_, end) in zip(spans, spans[count:], strict=False))
        if found := min(filter(has_both, stretches), key=len, default=""):
            return found
    return ""


def _is_widened(keys: list[str], wanted: list[str]) -> bool:
    inner = range(1, len(keys) - 1)
    return any(keys[:at] + keys[at + 1 :] == wanted and keys[at] not in STOP_WORDS for at in inner)


@lru_cache(maxsize=2_000)
def _spelled_keys(spellings: tuple[str, ...]) -> list[list[str]]:
    """The longest first."""
    return sorted(filter(None, (_word_keys(without_qualifier(name)) for name in spellings)), key=len, reverse=True)


@lru_cache(maxsize=2_000)
def _word_keys(text: str) -> list[str]:
    return list(map(str.lower, map(entity_key, _WORD.findall(text))))


def _is_name(tables: Tables, text: str, start: int, end: int, stored: EntityStats) -> bool:
    """Capitals tell, except on the first word, or in a question that was typed without any."""
    if _has_capitals(text[max(start, 1) : end]):
        return True
    is_untold = start == 0 or not _has_capitals(text[1:])
    return stored.is_name and is_untold and not _is_mostly_plain(tables, text[start:end], stored)


def _is_mostly_plain(tables: Tables, word: str, stored: EntityStats) -> bool:
    """ "long" is a surname in a few passages, and a plain word in many. A title's word is in all of its passages."""
    if " " in word or not word.islower() or len(own := terms(word)) != 1:
        return False
    if tables.passages.count_with(own[0]) <= _PLAIN_USES_A_NAME * stored.passages:
        return False
    return not any(own[0] in terms(f"{each.title} {each.subject}") for each in tables.documents.all().values())


def _has_capitals(text: str) -> bool:
    return text != text.lower()


def _could_be_a_name(written: str, key: str, start: int) -> bool:
    """Everyday words name an entity, such as the film "The Way", only where they have its capitals."""
    everyday = is_filler(key) or all(word in STOP_WORDS for word in key.split())
    return not everyday or (start > 0 and _has_capitals(written))
