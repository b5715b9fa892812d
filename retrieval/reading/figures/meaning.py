"""Cells by meaning: the lines of tables that a phrase may ask for, each with the evidence for it."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from retrieval.index.context import SearchContext
from retrieval.index.passages import keyword_search, semantic_search
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.embedder import Vectors
from retrieval.providers.local_embedder import DEFAULT_MODEL, load_local_embedder
from retrieval.providers.parser import load_parser
from retrieval.question.focus import find_focus
from retrieval.question.question import Question
from retrieval.reading.figures.plan import ASKING, WORDS
from retrieval.reading.figures.sheets import Line, Sheet, lines_of, sheets_of
from retrieval.reading.figures.times import read_times
from retrieval.text.language import word_groups
from retrieval.text.numbers import Amount, find_amounts
from retrieval.text.sentences import sentences
from retrieval.text.subjects import short_name
from retrieval.text.words import terms, tokens

_BY_KEYWORD, _BY_MEANING, _PROSE = 80, 80, 5
_LABELS_EMBEDDED, _NAMES_SCORED = 300, 16
_ASIDE = re.compile(
    r"/?\((?![^()]*(?:%|percent))[^()]*\)|[⁰¹²³⁴-⁹⁽⁾®™]+"
    r"|, (?:net of|including|excluding|less|at|\$)(?![a-z])[^;]*|(?<=[a-z])\d\b"
)
_ABBREVIATION = re.compile(r"\b[A-Z][A-Z&]*[A-Z]\b")
# Any two words of one field are about this alike.
_UNLIKE = 0.35
_AS_MUCH = 0.1
# A label may have these or not, and mostly be the same line.
_LIGHT = frozenset({"total", "net"})
_RATIOS = frozenset(name for name, *_ in word_groups("ratios"))

type Signs = dict[str, float]


class Lines:
    """The lines of the tables that bear on one question."""

    def __init__(self, search: SearchContext, question: Question) -> None:
        self.question, self._search = question, search
        self._other_names = [*word_groups("other_names"), *self._search.tables.meta.get("synonyms", [])]

    @cached_property
    def sheets(self) -> list[Sheet]:
        search, text = self._search, self.question.in_documents_words
        among = search.within(search.scope.narrowed(search.tables.passages.with_tables()))
        if not among.scope.passages:
            return []
        others = (name for names in self._other_names if any(_place(text, n) for n in names) for name in names)
        weights = search.tables.passages.idf(terms(" ".join((text, *others))))
        found = keyword_search(among, weights, _BY_KEYWORD) if weights else {}
        close = semantic_search(among, self.question.query.embedded_text, _BY_MEANING)
        ranks = {id_: rank for ids in (close, found) for rank, id_ in enumerate(ids)}
        return sheets_of(search, sorted(ranks, key=ranks.__getitem__))

    @cached_property
    def rows(self) -> list[Line]:
        return lines_of(self.sheets)

    @cached_property
    def blocks(self) -> list[Line]:
        return [block for sheet in self.sheets for block in sheet.blocks]

    def fitting(self, phrase: str, lines: Iterable[Line], kept: frozenset[str] = frozenset()) -> dict[Line, Signs]:
        """The likeliest of the lines. Words and the embedder pick a few names for the cross-encoder to read."""
        focus = find_focus(self._search, phrase)
        subjects = {short_name(subject).lower() for subject in focus.subjects} if focus else set()
        of_subject = (
            line for line in lines if not subjects or short_name(line.sheet.document.subject).lower() in {"", *subjects}
        )
        worded = {line: self._worded_like(phrase, line) for line in of_subject if _has_words(line, kept)}
        overlap = {line: self._overlap(text, line) for line, text in worded.items()}
        best = self._shortlist(worded, overlap)
        tops = [line for line in worded if (worded[line], line.name) in best]
        model = self._search.resources.settings.reranker_model
        said = self._in_prose(phrase) if best else []
        fitting = {line: self._signs(worded[line], line) for line in tops}
        for line, signs in fitting.items():
            restated = max((share for share, amounts in said if _is_among(line, amounts)), default=0.0)
            has_rival = any(o.key[0] != line.key[0] and overlap[o] >= overlap[line] - _AS_MUCH for o in tops)
            # "Depreciation was $2 million" is a rival to the line "Accumulated depreciation".
            has_rival |= bool(signs["qualified"]) and not restated and any(share == 1 for share, _ in said)
            signs |= {
                "relevance": _relevance(model, _gist(worded[line]), line.name),
                "reworded": worded[line] != phrase,
                "alone": signs["all_held"] and not has_rival,
                "restated": restated,
            }
        return fitting

    def _shortlist(self, worded: dict[Line, str], overlap: dict[Line, float]) -> set[tuple[str, str]]:
        """The best by words and meaning together, and a few by meaning alone, which may share no word."""
        close: dict[tuple[str, str], float] = {}
        meaning: dict[Line, float] = {}
        for line in sorted(overlap, key=lambda line: -max(overlap[line], 0)):
            pair = self._nouns(worded[line]), line.label or line.name
            if pair in close or len(close) < _LABELS_EMBEDDED:
                meaning[line] = close.setdefault(pair, _cosine(*pair))

        def first(count: int, score: Callable[[Line], float]) -> list[tuple[str, str]]:
            ranked = sorted(meaning, key=score, reverse=True)
            return list(dict.fromkeys((worded[line], line.name) for line in ranked))[:count]

        both = first(_NAMES_SCORED, lambda line: overlap[line] + meaning[line] / 2)
        return {*both, *first(_NAMES_SCORED // 2, meaning.__getitem__)}

    def bear_on(self, phrase: str) -> bool:
        """Whether some line has most of its words."""
        return any(self._overlap(phrase, line) > 0.5 for line in self.rows)

    def _in_prose(self, phrase: str) -> list[tuple[float, list[Amount]]]:
        """For each of the likeliest sentences with an amount, the share of the words that it has, and its amounts."""
        search, wanted = self._search, set(self._words(phrase))
        found = keyword_search(search, search.tables.passages.idf(wanted), 4 * _PROSE) if wanted else {}
        prose = [passage for passage in search.tables.passages.get(found).values() if not passage.table][:_PROSE]
        said = ((each, find_amounts(each)) for passage in prose for each in sentences(passage.content))
        return [(len(wanted & _terms(each)) / len(wanted), amounts) for each, amounts in said if amounts]

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The question's words that are no part of a noun phrase, as "adjusted" is in "adjusted income"."""
        text, parser = self.question.text, load_parser(self._search.resources.settings.parser_model)
        words = [text[start:end] for start, end in parser.tokens(text)]
        tags = parser.parse([words])[0].tags
        is_naming = [tag.startswith(("NN", "JJ", "CD")) for tag in tags]
        modifies = [
            tag in ("VBN", "VBG", "VBD") and at > 1 and (tags[at - 1] == "POS" or any(is_naming[at + 1 : at + 2]))
            for at, tag in enumerate(tags)
        ]
        return _terms(" ".join(w for at, w in enumerate(words) if w.islower() and not (is_naming[at] or modifies[at])))

    @cached_property
    def _said(self) -> frozenset[str]:
        return _terms(self.question.text)

    def _words(self, phrase: str, line: Line | None = None) -> dict[str, str]:
        """The words that say which figure is meant, by their terms."""
        return _telling(phrase, line.sheet.document.subject if line else "")

    def _nouns(self, phrase: str) -> str:
        return " ".join(word for term, word in self._words(phrase).items() if term not in self.verbs) or phrase

    def _worded_like(self, phrase: str, line: Line) -> str:
        """With each abbreviation, and each thing that has other names, called as the line calls it."""
        for names in self._other_names:
            asked = max(filter(None, (_place(phrase, name) for name in names)), key=len, default="")
            for text in (line.name, line.sheet.context) if asked and asked.lower() not in _RATIOS else ():
                if own := max(filter(None, (_place(text, name) for name in names)), key=len, default=""):
                    phrase = phrase if _place(text, asked) else phrase.replace(asked, own.lower())
                    break
        for short in _ABBREVIATION.findall(phrase):
            spelled = r"\w+[ ,-]+(?:(?:and|of|&) )?".join(short.replace("&", ""))
            long = re.search(rf"(?i)\b{spelled}\w+", " ; ".join((*line.group, line.label, line.header)))
            if long and short not in line.name:
                phrase = phrase.replace(short, long[0].lower())
        return phrase

    def _overlap(self, phrase: str, line: Line) -> float:
        wanted, own = self._words(phrase, line).keys(), _terms(f"{line.name} {line.beside}")
        around = (wanted & _terms(line.sheet.context)) - own
        return (len(wanted & own) + len(around) / 2) / (len(wanted) or 1) - len(own - wanted) / 50

    def _signs(self, phrase: str, line: Line) -> Signs:
        sheet, words = line.sheet, self._words(phrase, line)
        wanted, said = set(words), self._said | _terms(phrase)
        group = " ".join(line.group)
        own = _terms(f"{line.label} ; {group} ; {line.header} ; {line.beside}")
        around = _terms(sheet.context) | (frozenset() if sheet.document.subject else _terms(sheet.document.title))
        if not sheet.document.subject:
            around |= _terms(" ".join(re.findall(r"([A-Z]\w+)['’]s", phrase))) & _terms(sheet.prose)
        missing = wanted - own - around - WORDS["parts"] - (WORDS["rate"] if "%" in line.figures[0].text else set())
        nouns, in_table = missing - self.verbs, _terms_of_table(sheet)

        def unsaid(text: str) -> list[str]:
            return [word for term, word in self._words(_ASIDE.sub(" ", text), line).items() if term not in said]

        # A bare total is called by its group. A record that is found by another value need not be called by its first.
        label = line.label if self._words(line.label, line) else " ".join(line.group[-1:])
        # "Diluted" is called by its group too, if the question's words are there.
        if (wanted - _terms(f"{label} {line.header}")) & _terms(" ".join(line.group[-1:])):
            label = f"{line.group[-1]} {label}"
        label = "" if wanted & _terms(line.beside) else label
        label_words = self._words(_ASIDE.sub(" ", label), line)
        # The "cash" of "cash equivalents" names the column, and cannot also name the row.
        extra = list(label_words.values()) if label_words.keys() < _terms(line.header) else unsaid(label)
        left = " ".join(word for term, word in words.items() if term in nouns)
        alike = [_cosine(left, word) for word in (" ".join(extra), *extra[:4]) if extra and left.islower()]
        pairs = set(pairwise(words))
        in_order = list(self._words(f"{group} {line.label} {line.header}", line))
        is_total = line.is_total or "total" in _terms(line.header)
        return {
            "cosine": _cosine(self._nouns(phrase), line.name),
            "words_held": len(wanted & own) / (len(wanted) or 1),
            "all_held": not nouns,
            "pairs_held": len(pairs.intersection(pairwise(in_order))) / (len(pairs) or 1),
            "held_around": _few(wanted & around - own),
            "only_in_other_rows": _few(nouns & in_table),
            "nouns_missing": _few(nouns - in_table - _terms(sheet.prose)),
            "names_missing": _few(
                [term for term in nouns if not words[term].islower() and term not in _terms(sheet.prose)]
            ),
            "verbs_missing": _few(missing - nouns),
            "rest_alike": max(max(alike, default=0.0) - _UNLIKE, 0.0),
            "label_unsaid": _few(extra),
            "qualified": bool(extra) and not nouns and extra[0] == next(iter(label_words.values())),
            "narrower": not extra and any(_precedes(words[term], own or around, phrase) for term in nouns),
            "header_unsaid": _few(unsaid(line.header)),
            "group_unsaid": _few(unsaid(" ".join(line.group[-1:]))),
            "net_differs": ("net" in _terms(phrase)) != ("net" in own),
            "total_as_asked": is_total and "total" in _terms(phrase),
            "total_missing": not is_total and "total" in _terms(phrase),
        }


def _has_words(line: Line, kept: frozenset[str]) -> bool:
    """A column of changes does not count where there are periods to work the change out from."""
    value = line.figures[0].cell.value
    own = _terms(" ".join((line.label, *line.group, "percent" * ("%" in value))).replace("%", " percent "))
    is_dated = sum(bool(read_times(header).each) for header in line.sheet.headers) > 1
    header = _terms(line.header.replace("%", " percent "))
    moves = WORDS["change"] | WORDS["movement"] | WORDS["growth"]
    if header & moves and is_dated:
        return False
    return all((moves if WORDS[name] <= moves else WORDS[name]) & (own | header) for name in kept)


def _is_among(line: Line, amounts: Sequence[Amount]) -> bool:
    """Whether one of its figures is one of these, as prose rounds it."""
    sizes = [abs(figure.quantity.value) for figure in line.figures if figure.quantity]
    stated = (abs(amount.value).normalize() for amount in amounts if amount.unit)
    digits = ((value, len(value.as_tuple().digits)) for value in stated)
    return any(round(size, n - 1 - value.adjusted()) == value for value, n in digits if 1 < n < 12 for size in sizes)


def _gist(phrase: str) -> str:
    """Without the words that only ask, so that a question and its terse form score alike."""
    kept = [token for token in tokens(phrase) if phrase[token.start : token.end].lower() not in ASKING]
    telling = [at for at, token in enumerate(kept) if not token.is_stop_word]
    return " ".join(phrase[t.start : t.end] for t in kept[telling[0] : telling[-1] + 1]) if telling else phrase


def _precedes(word: str, held: frozenset[str], phrase: str) -> bool:
    """As "adjusted" does in "adjusted income", which is then not the line "Income"."""
    following = re.search(rf"{re.escape(word)}[ -](?:net )?(\w+)", phrase)
    return following is not None and not held.isdisjoint(terms(following[1]))


def _few(things: Sequence[str] | set[str] | frozenset[str]) -> float:
    """The first counts most."""
    return math.log2(1 + len(things))


@lru_cache(maxsize=20_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(_closed_up(text)))


@lru_cache(maxsize=20_000)
def _telling(text: str, subject: str) -> dict[str, str]:
    text, name = _closed_up(text), terms(subject)
    words = {token.term: text[token.start : token.end] for token in tokens(text) if not token.is_stop_word}
    # "International" is a part of the subject's name only after its first word.
    own = {term for term in name if name[0] in words and (term == name[0] or not words.get(term, "").islower())}
    asking = {term for term, word in words.items() if word.lower() in ASKING and not word.isupper()}
    return {term: word for term, word in words.items() if term not in _LIGHT | own | asking}


def _closed_up(text: str) -> str:
    """ "Non-current" and "U.S." are one word each."""
    return re.sub(r"\b([A-Z])\.(?=[A-Z]\.)|\b([Nn]on)[- ]", r"\1\2", text)


def _terms_of_table(sheet: Sheet) -> frozenset[str]:
    return _terms(" ".join(passage.content for passage in sheet.passages))


@lru_cache(maxsize=20_000)
def _place(text: str, name: str) -> str:
    """The name as the text has it."""
    found = re.search(rf"(?i)\b{re.escape(name.removesuffix('s'))}s?\b", text)
    return found[0] if found else ""


def _cosine(one: str, other: str) -> float:
    return float(np.dot(_vector(one), _vector(other)))


@lru_cache(maxsize=10_000)
def _vector(text: str) -> Vectors:
    """Always by the model that the weights were fitted with, whichever embedded the library."""
    vector: Vectors = load_local_embedder(DEFAULT_MODEL).embed_queries([text])[0]
    return vector


@lru_cache(maxsize=10_000)
def _relevance(model: str, phrase: str, name: str) -> float:
    return float(load_cross_encoder(model).score(phrase, [name])[0]) / 10
