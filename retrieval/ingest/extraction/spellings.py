"""The spellings of one name: acronyms, legal forms, initials, surnames and other short forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from retrieval.ingest.extraction.findings import (
    FUNCTION_WORDS,
    ORGANISATION,
    PERSON,
    PLACE,
    Acronym,
    Entity,
    Sentence,
    Usage,
)
from retrieval.ingest.extraction.grammar import POSSESSIVES, SUBJECTS, beside
from retrieval.ingest.extraction.names import NAME_WORDS, TITLES, TYPE_OF_WORD, type_by_wording
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.keys import entity_key

_WELL_KNOWN = {entity_key(short): long for short, long in (pair.split(":") for pair in NAME_WORDS["short"])}
# A surname stands for a full name only this many sentences after it: a book has many Smiths.
_SURNAME_REACH = 40
_ALSO_CALLED = re.compile(
    r"[ ,(]*(?:(?:also|better|commonly|formerly|officially|originally|now|or|often|sometimes|was|is) )+"
    r"(?:known as |called |named |renamed |spelled |spelt |referred to as )(?:the )?[\"“]? ?"
    r"| ?(?:\( ?(?:now|or|formerly|n[ée]e|born)|, formerly) (?:the )?"
)
_INITIAL = re.compile(r"(?<=\w\w) (?:[A-Z]\.? )+(?=\w\w)| [\"“] ?\w+ ?[\"”] (?=\w)")


class Spellings:
    """Gives the spellings of each name one key, and notes those that may stand for it in other documents too."""

    def __init__(self, entities: Iterable[Entity], usage: Usage) -> None:
        self._usage = usage
        self.short_keys: defaultdict[str, set[str]] = defaultdict(set)
        self._by_key: defaultdict[str, list[Entity]] = defaultdict(list)
        for each in entities:
            if each.is_name:
                self._drop_form(each)
            self._by_key[each.key].append(each)

    def _drop_form(self, name: Entity) -> None:
        """ "Acme Inc." is "Acme", and "U.S." is "United States". "Wren Holloway" may be "Wren T. Holloway"."""
        key, (bare, _, last) = name.key, name.text.replace(",", "").rpartition(" ")
        if long := _WELL_KNOWN.get(key):
            name.key, name.type = entity_key(long), type_by_wording(long) or name.type
        elif last.lower() in NAME_WORDS["legal"] and entity_key(bare) and not bare.endswith((" and", "&", "The")):
            name.key, name.type = key if self._usage.written[bare.lower()] else entity_key(bare), ORGANISATION
        elif name.type in (PERSON, UNTYPED_NAME) and (plain := _INITIAL.sub(" ", name.text)) != name.text:
            self.short_keys[key].add(entity_key(plain))
        if key != name.key:
            self.short_keys[name.key].add(key)

    def rename(self, old_key: str, name: Entity) -> None:
        new_key = name.key
        for each in self._by_key.pop(old_key, ()):
            each.key = new_key
            self._by_key[new_key].append(each)

    def join_acronyms(self, acronyms: Iterable[Acronym]) -> None:
        """Give each acronym its long form's key. Of two long forms, the first counts."""
        for acronym in acronyms:
            key, long = acronym.key, acronym.long
            # "TAIL" must not claim every tail in the library.
            if key.isupper() or not (self._usage.is_listed if len(key) > 4 else self._usage.is_ordinary)(key):
                self.short_keys[long.key].add(key)
            for spelling in {key, entity_key(f"{acronym.short.removesuffix('s')}s")} - {long.key}:
                for each in self._by_key.pop(spelling, []):
                    if not each.text.islower():
                        each.key, each.type = long.key, long.type
                    self._by_key[each.key].append(each)

    def join_other_names(self, sentences: Sequence[Sentence], subject: Entity | None) -> None:
        """ "Cobh, also known as Queenstown", and the names in brackets after the one that opens an article."""
        for position, sentence in enumerate(sentences):
            for (token, name), (later, other) in pairwise(each for each in sentence.names if not each[1].is_adjective):
                gap, after = sentence.doc[token.i + 1 : later.i], beside(later, 1)
                between = token.whitespace_ + gap.text_with_ws
                opens = position == 0 and subject is not None and name.key == subject.key
                is_called = _ALSO_CALLED.fullmatch(between) or (opens and between.lstrip(", ") in ("or ", "or the "))
                # In "The holder named in the Deed is called the Tenant", the Deed is not.
                is_meant = token.dep_ in SUBJECTS or beside(token, 1) not in ("is", "was")
                ends_there = after in ("or", "is", "was", "on") or not after[:1].isalnum()
                is_short = other.text.isupper() and other.text[0] == name.text[0] and " " in name.key
                is_alike = " " in other.key and (opens or other.key.split()[-2:] == name.key.split()[-2:])
                is_bracketed = between.strip() == "(" and after in (")", ";") and len(other.text) > 2
                if (is_called and is_meant and ends_there) or (is_bracketed and (is_short or is_alike)):
                    self.rename(*((name.key, other) if subject and other.key == subject.key else (other.key, name)))

    def settle_types(self) -> None:
        """Give every use of a name the type that its words show, or else that most of its uses have."""
        names = defaultdict(list)
        for each in (each for entities in self._by_key.values() for each in entities if each.is_name):
            names[each.key].append(each)
        for uses in names.values():
            shown = [each.type for each in uses if type_by_wording(each.text) == each.type]
            for type_, _ in Counter(shown or (e.type for e in uses if e.type != UNTYPED_NAME)).most_common(1):
                for each in uses:
                    each.type = type_

    def join_short_names(self, sentences: Sequence[Sentence], subject: Entity | None) -> None:
        """Give "Curie" the key of "Marie Curie", and "the Rabbit" that of "the White Rabbit", where one name fits."""
        names = [(position, *each) for position, sentence in enumerate(sentences) for each in sentence.names]
        counts = Counter(name.key for *_, name in names)
        seen: defaultdict[str, dict[str, tuple[int, Entity]]] = defaultdict(dict)
        by_head: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
        for _, token, name in names:
            if beside(token, -1) == "the" and (counts[name.key] > 1 or len(sentences) < _SURNAME_REACH):
                by_head[self._head(name)][name.key] = name
        of_subject = set(self._short_forms(subject, is_subject=True)) if subject else set()
        for position, token, name in names:
            before, short = beside(token, -1), _without_title(name)
            may_be_place = before in ("in", "near") and beside(token, 1) not in POSSESSIVES
            near = [f for last, f in seen[short].values() if position - last <= _SURNAME_REACH and f.key != name.key]
            if before == "the" and not near:
                near = [full for full in by_head[name.key].values() if counts[name.key] < 10 * counts[full.key]]
            near = [subject] if subject and short in of_subject else near
            is_other = (may_be_place and name.type == PLACE) or (name.is_adjective and token.dep_ not in SUBJECTS)
            if len(near) == 1 and not is_other:
                (full,) = near
                is_surname = full.type == PERSON and " " not in name.key and full.key.endswith(name.key)
                if is_surname and not self._usage.is_listed(name.text):
                    self.short_keys[full.key].add(name.key)
                if full is not subject and before != "the":
                    seen[short][full.key] = (position, full)
                name.key, name.type, name.is_adjective = full.key, full.type, False
            elif not may_be_place:
                for form in self._short_forms(name):
                    seen[form][name.key] = (position, name)

    def _short_forms(self, name: Entity, *, is_subject: bool = False) -> Iterator[str]:
        text = re.split(r",| of | the ", name.text)[0] if is_subject and name.type == PERSON else name.text
        parts = [part for part in text.replace(",", "").split() if part.lower() not in NAME_WORDS["suffix"]]
        yield from [entity_key(text)] if text != name.text else []
        if len(parts) < 2 or parts[0].lower() in NAME_WORDS["address"]:
            return
        first, last = parts[0], parts[-1]
        is_word = self._usage.is_ordinary(last) if name.type == UNTYPED_NAME else self._usage.is_listed(last)
        is_personal = name.type == PERSON or not (name.type == PLACE or type_by_wording(name.text) or is_word)
        if is_personal and len(parts) <= 5 and FUNCTION_WORDS.isdisjoint(parts) and last.lower() not in TITLES:
            yield from (entity_key(part) for part in (last, first) if len(part) > 2 and part.lower() not in TITLES)
            yield from (entity_key(f"{other} {last}") for other in (first, parts[-2]) if len(parts) > 2)
        elif name.type == ORGANISATION and len(first) > 3 and not self._usage.is_listed(first):
            # A product bears its maker's name, and is not its maker.
            yield from [entity_key(first)] if last.lower() in TYPE_OF_WORD or not first.isupper() else []

    def _head(self, name: Entity) -> str:
        """The key of the common noun that a longer name is built on, or ""."""
        last = name.text.partition(" of ")[0].rpartition(" ")[2]
        is_common = self._usage.is_listed(last) and TYPE_OF_WORD.get(last.lower()) != PLACE
        return entity_key(last) if is_common and " " in name.key and not name.text.startswith("New ") else ""


def _without_title(name: Entity) -> str:
    """ "Mr. Baker" may be John Baker. "Mrs. Baker" is someone else."""
    title, _, rest = name.text.lower().partition(" ")
    return entity_key(rest) if rest and title in TITLES and title not in ("mrs", "mrs.", "lady") else name.key
