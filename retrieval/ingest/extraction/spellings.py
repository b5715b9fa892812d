"""The spellings of one name: acronyms, legal forms, initials, surnames and other short forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from retrieval.ingest.extraction.names import (
    ORGANISATION,
    PERSON,
    PLACE,
    TITLES,
    TYPE_OF_WORD,
    WELL_KNOWN,
    type_by_wording,
)
from retrieval.ingest.extraction.sentences import FUNCTION_WORDS, NAME_WORDS, SUBJECTS, Sentence, Span, Usage
from retrieval.ingest.extraction.terms import Acronym
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.keys import entity_key

# A surname stands for a full name only this many sentences after it: a book has many Smiths.
_SURNAME_REACH = 40
_ALSO_CALLED = re.compile(
    r"\s*[,(]?\s*(?:(?:also|better|commonly|formerly|officially|originally|now|or|often|sometimes|was|is) )+"
    r"(?:known as |called |named |renamed |spelled |spelt |referred to as )(?:the )?[\"“]?\s?"
    r"|\s*(?:\(\s*(?:now|or|formerly|n[ée]e|born)|, formerly) (?:the )?"
)
# Between the name that opens an article and its next: "The Loop (LB) or the Viaduct is a bridge".
_OR = re.compile(r"(?: ?\([^()]*\))?,? or (?:the )?[\"“]?\s?")
_INITIAL = re.compile(r"(?<=\w\w) (?:[A-Z]\.? )+(?=\w\w)| [\"“] ?\w+ ?[\"”] (?=\w)")


class Spellings:
    """Gives the spellings of each name one key, and notes those that may stand for it in other documents too."""

    def __init__(self, spans: Sequence[Span], usage: Usage) -> None:
        self._spans, self._usage = spans, usage
        # None whenever keys have been changed by other means than `rename`.
        self._by_key: defaultdict[str, list[Span]] | None = None
        self.short_keys: defaultdict[str, set[str]] = defaultdict(set)

    def rename(self, old_key: str, name: Span) -> None:
        if self._by_key is None:
            self._by_key = defaultdict(list)
            for span in self._spans:
                self._by_key[span.key].append(span)
        new_key = name.key
        for span in self._by_key.pop(old_key, ()):
            span.key = new_key
            self._by_key[new_key].append(span)

    def join_forms(self, spans: Iterable[Span]) -> None:
        """ "Acme Inc." is "Acme", and "U.S." is "United States". "Wren Holloway" may be "Wren T. Holloway"."""
        for span in spans:
            if not span.is_name:
                continue
            *words, last = span.text.replace(",", "").split()
            bare = " ".join(words)
            if span.key in WELL_KNOWN:
                key, span.type = entity_key(WELL_KNOWN[span.key]), type_by_wording(WELL_KNOWN[span.key]) or span.type
            elif last.lower() in NAME_WORDS["legal"] and words and words[-1] not in ("and", "&", "The"):
                key, span.type = span.key if self._usage.written[bare.lower()] else entity_key(bare), ORGANISATION
            else:
                key = span.key
                if (plain := _INITIAL.sub(" ", span.text)) != span.text and span.type in (PERSON, UNTYPED_NAME):
                    self.short_keys[key].add(entity_key(plain))
            if key != span.key:
                self.short_keys[key].add(span.key)
                span.key = key

    def join_acronyms(self, acronyms: Iterable[Acronym]) -> None:
        """Give each acronym its long form's key. Of two long forms, the first counts."""
        long_forms: dict[str, Span] = {}
        self._by_key = None
        for acronym in acronyms:
            long_forms.setdefault(acronym.key, acronym.long)
            # "TAIL" must not claim every tail in the library.
            is_word = self._usage.is_ordinary(acronym.key) or (
                len(acronym.key) > 4 and self._usage.is_listed(acronym.key)
            )
            if acronym.key.isupper() or not is_word:
                self.short_keys[acronym.long.key].add(acronym.key)
        for span in self._spans if long_forms else ():
            long = long_forms.get(span.key) or long_forms.get(entity_key(span.text.removesuffix("s")))
            if long and not span.text.islower():
                span.key, span.type = long.key, long.type

    def join_other_names(self, sentences: Sequence[Sentence], subject: Span | None) -> None:
        """ "Cobh, also known as Queenstown", and the names in brackets after the one that opens an article."""
        for position, sentence in enumerate(sentences):
            names = [
                word.unit for word in sentence.words if word.unit and word.unit.is_name and not word.unit.is_adjective
            ]
            for name, other in pairwise(names):
                between, after = sentence.text[name.end : other.start], sentence.text[other.end :]
                opens = position == 0 and subject is not None and name.key == subject.key
                is_short = (
                    other.text.isupper() and other.text[0] == name.text[0] and " " in name.key and len(other.text) > 2
                )
                is_bracketed = re.fullmatch(r"\s*\(\s*(?:\w+ ?: )?", between) and re.match(r"\s*[);]", after)
                ends_there = re.match(r"\s*[\"”]?\s*(?:[,;.()]|or |is |was |on \d|on \w+ \d)", after)
                is_called = bool(ends_there and (_ALSO_CALLED.fullmatch(between) or (opens and _OR.fullmatch(between))))
                # In "The holder named in the Deed is called the Tenant", the Deed is not.
                if re.match(r"\s*(?:is|was) ", between):
                    is_called = is_called and any(w.unit is name and w.dep in SUBJECTS for w in sentence.words)
                is_alike = " " in other.key and other.key.split()[-2:] == name.key.split()[-2:]
                if is_called or (is_bracketed and (is_short or is_alike or (opens and " " in other.key))):
                    is_subject = subject is not None and other.key == subject.key
                    self.rename(*((name.key, other) if is_subject else (other.key, name)))

    def join_short_names(self, sentences: Sequence[Sentence], subject: Span | None) -> None:
        """Give "Curie" the key of "Marie Curie", and "the Rabbit" that of "the White Rabbit", where one name fits."""
        names = [(n, s, w, w.unit) for n, s in enumerate(sentences) for w in s.words if w.unit and w.unit.is_name]
        counts = Counter(span.key for *_, span in names)
        seen: defaultdict[str, dict[str, tuple[int, Span]]] = defaultdict(dict)
        with_article = [
            span
            for _, s, w, span in names
            # In a list, only the first of "the Leeds Rhinos, Hull Pirates and York Knights" has the article.
            if s.at(w.index - 1).lower == "the" or (w.dep == "conj" and span.text.endswith("s"))
            if counts[span.key] > 1 or len(sentences) < _SURNAME_REACH
        ]
        for span in with_article:
            for form in self._heads(span):
                seen[f"the {form}"][span.key] = (0, span)
        of_subject = set(self._short_forms(subject, is_subject=True)) if subject else set()
        for position, sentence, word, span in names:
            before = sentence.at(word.index - 1).lower
            is_place = before in ("in", "near") and span.type == PLACE and sentence.at(word.index + 1).dep != "case"
            near = [name for last, name in seen[_without_title(span)].values() if position - last <= _SURNAME_REACH]
            near = [name for name in near if name.key != span.key]
            if before == "the" and not near:
                near = [
                    name for _, name in seen[f"the {span.key}"].values() if counts[span.key] < 10 * counts[name.key]
                ]
            if subject and _without_title(span) in of_subject and not is_place:
                near = [subject]
            if len(near) == 1 and not is_place and (not span.is_adjective or word.dep in SUBJECTS):
                (full,), span.is_adjective = near, False
                if (
                    full.type == PERSON
                    and " " not in span.key
                    and full.key.endswith(span.key)
                    and not self._usage.is_listed(span.text)
                ):
                    self.short_keys[full.key].add(span.key)
                if full is not subject and before != "the":
                    seen[_without_title(span)][full.key] = (position, full)
                span.key, span.type = full.key, full.type
            elif before not in ("in", "near") or sentence.at(word.index + 1).dep == "case":
                for form in self._short_forms(span):
                    seen[form][span.key] = (position, span)

    def _short_forms(self, name: Span, *, is_subject: bool = False) -> Iterator[str]:
        text = re.split(r",| of | the ", name.text)[0] if is_subject and name.type == PERSON else name.text
        parts = [part for part in text.replace(",", "").split() if part.lower() not in NAME_WORDS["suffix"]]
        if not parts or parts[0].lower() in NAME_WORDS["address"]:
            return
        if text != name.text:
            yield entity_key(text)
        if len(parts) > 1 and parts[-1].lower() in NAME_WORDS["legal"]:
            yield entity_key(" ".join(parts[:-1]))
        is_personal = name.type == PERSON or (
            name.type != PLACE
            and not type_by_wording(name.text)
            and not self._usage.is_ordinary(parts[-1])
            and (name.type == UNTYPED_NAME or not self._usage.is_listed(parts[-1]))
        )
        if (
            is_personal
            and 2 <= len(parts) <= 5
            and FUNCTION_WORDS.isdisjoint(parts)
            and parts[-1].lower() not in TITLES
        ):
            yield from (
                entity_key(part) for part in (parts[-1], parts[0]) if len(part) > 2 and part.lower() not in TITLES
            )
            if len(parts) > 2:
                yield from (entity_key(f"{parts[0]} {parts[-1]}"), entity_key(" ".join(parts[-2:])))
        elif name.type == ORGANISATION and len(parts) > 1 and len(parts[0]) > 3 and not self._usage.is_listed(parts[0]):
            # A product bears its maker's name, and is not its maker.
            is_firm = is_subject or parts[-1].lower() in TYPE_OF_WORD or not parts[0].isupper()
            yield from [entity_key(parts[0])] if is_firm else []

    def _heads(self, name: Span) -> list[str]:
        head, of, _ = name.text.partition(" of ")
        last = head.split()[-1]
        is_common_noun = self._usage.is_listed(last) and TYPE_OF_WORD.get(last.lower()) != PLACE
        return [entity_key(last)] if is_common_noun and (of or " " in head) and not name.text.startswith("New ") else []


def _without_title(name: Span) -> str:
    """ "Mr. Baker" may be John Baker. "Mrs. Baker" is someone else."""
    title, _, rest = name.text.partition(" ")
    return entity_key(rest) if rest and title.lower() in TITLES - {"mrs", "mrs.", "lady"} else name.key


def settle_types(spans: Sequence[Span]) -> None:
    """Give every use of a name the type that most of its uses have."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for span in spans:
        if span.is_name and span.type != UNTYPED_NAME:
            votes[span.key][span.type] += 1000 if type_by_wording(span.text) == span.type else 1
    for span in spans:
        if span.is_name and votes[span.key]:
            span.type = votes[span.key].most_common(1)[0][0]
