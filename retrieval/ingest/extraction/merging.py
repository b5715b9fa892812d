"""Making one token of each name, date, amount and known term of a parsed sentence, with spaCy's retokenizer."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from retrieval.ingest.extraction.findings import FUNCTION_WORDS, Entity, Sentence, set_entity
from retrieval.ingest.extraction.grammar import STATEMENT_WORDS, beside
from retrieval.ingest.extraction.names import MAX_NAME_WORDS, NAME_WORDS
from retrieval.providers.parser import Parser
from retrieval.records.extraction import AMOUNT, DATE, UNTYPED_NAME
from retrieval.text.dates import find_dates, read_date
from retrieval.text.numbers import find_amounts

_HYPHENATED = re.compile(r"(?<![\w-])(?![\d-]+(?![\w-]))\w+(?:-\w+)+")
_QUOTED = re.compile(r"""(?:["“]|``) ?([A-Z][^"“”`]{0,90}?)[,.]? ?(?:["”]|'')""")
_LONG_PREPOSITIONS = re.compile(rf"(?i)\b(?:such as|{'|'.join(sorted(STATEMENT_WORDS['reason']))})\b")

# Words to merge, and what they name: nothing, if they are a preposition such as "due to".
type Unit = tuple[Span, Entity | None]


def join_hyphenated(doc: Doc, text: str) -> Doc:
    """spaCy makes three tokens of "value-based"."""
    spans = (doc.char_span(*match.span()) for match in _HYPHENATED.finditer(" ".join(text.split()) * ("-" in text)))
    _retokenize(doc, [span for span in spans if span and len(span) > 1])
    return doc


def _retokenize(doc: Doc, spans: list[Span]) -> None:
    # spaCy renews the edges of subtrees only in a `Doc` that has a label. With stale ones, `children` crashes Python.
    if spans and not doc[0].dep:
        doc[0].dep_ = "dep"
    with doc.retokenize() as retokenizer:
        for span in spans:
            retokenizer.merge(span)


def merge(sentence: Sentence, units: Iterable[Unit]) -> None:
    """Of units that overlap the longest wins, and of two as long the first. A name that loses is still mentioned."""
    doc = sentence.doc
    found: dict[tuple[int, int], Entity | None] = {}
    for span, unit in units:
        first = found.setdefault((span.start, span.end), unit)
        if first and unit and first.type == UNTYPED_NAME and unit.is_name:
            first.type = unit.type
    if not found:
        return
    kept = [(span, found.pop((span.start, span.end))) for span in filter_spans(doc[a:b] for a, b in found)]
    for span, unit in kept:
        if unit and not unit.is_name and not unit.is_value:
            unit.inner += [n for (a, b), n in found.items() if n and n.is_name and span.start <= a < b <= span.end]
    tags = [_tag(span, unit) for span, unit in kept]
    longer = [span for span, _ in kept if len(span) > 1]
    places = [span.start - sum(len(each) - 1 for each in longer if each.start < span.start) for span, _ in kept]
    _retokenize(doc, longer)
    for at, tag, (_, unit) in zip(places, tags, kept, strict=True):
        token = doc[at]
        token.tag_ = tag
        set_entity(token, unit)
        if unit is None or token.dep_ == "csubj":
            token.dep_ = "nsubj" if unit else "prep"
        if unit and unit.is_name:
            sentence.names.append((token, unit))


def _tag(span: Span, unit: Entity | None) -> str:
    if unit is None or unit.is_value:
        return "CD" if unit else "IN"
    return "JJ" if unit.is_adjective else "NNP" if unit.is_name else "NNS" if span.root.tag_ == "NNS" else "NN"


def find_units(sentence: Sentence) -> Iterator[Unit]:
    """Those that a sentence shows by itself, other than names."""
    doc, text = sentence.doc, " ".join(sentence.text.split())
    for match in _LONG_PREPOSITIONS.finditer(text):
        yield from [(span, None)] if (span := doc.char_span(*match.span())) else []
    for match in _QUOTED.finditer(text):
        if (span := doc.char_span(*match.span(1))) and 1 < len(span) <= MAX_NAME_WORDS and span[-1].is_title:
            is_titled = all(not token.is_lower or token.lower_ in FUNCTION_WORDS for token in span)
            yield from [(span, Entity.of(span, UNTYPED_NAME))] if is_titled and span[-1].text != "I" else []
    yield from _labelled_terms(doc)
    if any(map(str.isdigit, text)):
        yield from _values(doc, text)


def _values(doc: Doc, text: str) -> Iterator[Unit]:
    """Dates, and numbers that are written in digits."""
    values = [(date.start, date.end, date.key, DATE) for date in find_dates(text)]
    # The years of the first millennium look like any number, but for where they stand.
    for token in (token for token in doc if token.shape_ == "ddd" and not beside(token, 1)[:1].isalnum()):
        if beside(token, -1) in ("in", "–") or (beside(token, -1), beside(token, 1)) == ("(", "–"):
            values += [(token.idx, token.idx + 3, year.key, DATE)] if (year := read_date(token.text)) else []
    values += [(a.start, a.end, a.key, AMOUNT) for a in find_amounts(text)]
    for start, end, key, kind in values:
        # "(1)" numbers an item, and "[12]" a source.
        is_marker = kind == AMOUNT and (text.startswith("]", end) or (text.startswith(")", end) and end - start == 1))
        if any(map(str.isdigit, text[start:end])) and not is_marker and (span := doc.char_span(start, end)):
            yield span, Entity(text[start:end], key, kind, start, end)


def _labelled_terms(doc: Doc) -> Iterator[Unit]:
    """Such as "hepatitis B" and "type 2 diabetes", which are other things without their letter or number."""
    for label in (token for token in doc[1:] if token.shape_ in ("X", "X.", "Xd", "d")):
        noun, after = label.nbor(-1), doc[label.i + 1 : label.i + 2]
        is_common = noun.is_lower or (noun.i == 0 and not after.text[:1].isupper())
        is_letter = not label.is_digit and label.text != "I" and noun.tag_ in ("NN", "NNP") and len(noun) > 2
        if is_common and (is_letter or noun.lower_ in NAME_WORDS["label"]):
            goes_on = noun.lower_ == "type" and after.text.islower() and after.text not in FUNCTION_WORDS
            span = doc[noun.i : label.i + 1 + goes_on]
            yield span, Entity.of(span, text=f"{noun.lower_} {span[1:].text.rstrip('.')}")


class KnownPhrases:
    """Names and terms that a title, a heading or the tagger vouches for, whatever their grammar."""

    def __init__(self, parser: Parser, known: Iterable[Entity]) -> None:
        self._known = list({each.text.lower(): each for each in known}.values())
        self._matcher = PhraseMatcher(parser.vocab, attr="LOWER")
        for number, each in enumerate(self._known):
            self._matcher.add(str(number), [join_hyphenated(parser.tokenise(each.text), each.text)])

    def find(self, doc: Doc) -> Iterator[Unit]:
        for span in self._matcher(doc, as_spans=True) if self._known else ():
            known, written = self._known[int(span.label_)], Entity.of(span)
            if not known.is_name:
                yield span, replace(written, text=known.text, key=known.key)
            elif written.text == known.text or not (span[0].is_lower or span[-1].is_lower):
                yield span, replace(written, key=known.key, type=known.type, inner=list(map(replace, known.inner)))
