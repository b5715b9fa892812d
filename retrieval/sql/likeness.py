"""Which words of a question resemble which words of a schema."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import OSA

from retrieval.sql.asked import Sense
from retrieval.sql.names import Names
from retrieval.sql.words import AskedWord, abbreviates, name_words, stem

# By the schema's word: its likeness, from 0 to 1, to the question's word at each position.
type Likeness = dict[str, dict[int, float]]

_RELATED = 0.55
# What everyday words measure, which a small embedder does not know.
_MEASURES = {
    "age birth birthday birthdate dob born": "age aged old older oldest young younger youngest born",
    "date year time": "when old older oldest earliest latest newest recent recently",
    "height": "tall taller tallest short shorter shortest",
    "weight": "heavy heavier heaviest light lighter lightest weigh weighs weighed",
    "price cost": "cheap cheaper cheapest expensive",
    "length duration": "long longer longest short shorter shortest",
    "salary wage pay": "earn earns earned paid",
    "gender sex male female": "male males female females men women gender sex",
}
_MEASURED: dict[str, set[str]] = defaultdict(set)
for _measures, _words in _MEASURES.items():
    for _word in _words.split():
        _MEASURED[_word].update(_measures.split())


def likeness_of(words: Sequence[AskedWord], names: Names, sense: Sense | None) -> Likeness:
    likeness: Likeness = defaultdict(dict)
    seen: dict[str, list[tuple[str, float]]] = {}
    found = list(_run_together(words, set(names.words)))
    for at, word in enumerate(words):
        if not word.is_stop or word.folded in _MEASURED:
            if word.text not in seen:
                seen[word.text] = list(_alike(word, names, sense))
            found += [(name, at, alike) for name, alike in seen[word.text]]
    for name, at, alike in found:
        likeness[name][at] = max(alike, likeness[name].get(at, 0.0))
    return likeness


def _alike(word: AskedWord, names: Names, sense: Sense | None) -> Iterator[tuple[str, float]]:
    # A hint may spell a name as the schema does, such as "unitPrice".
    own_terms = {word.term, *map(stem, name_words(word.text))}
    is_plain = not (word.is_asking or word.is_stop or word.is_number)
    for name in names.words:
        if stem(name) in own_terms:
            yield name, 1.0
        elif name in _MEASURED.get(word.folded, ()):
            yield name, 0.7
        elif is_plain and (alike := _spelled_alike(word, name)):
            yield name, alike
    if sense and word.folded in sense.words:
        cosines = sense.meanings.of_words @ sense.words[word.folded]
        for row in np.flatnonzero(cosines >= _RELATED):
            yield names.words[row], min(1.4 * (float(cosines[row]) - 0.25), 0.9)


def _spelled_alike(word: AskedWord, name: str) -> float:
    typed = word.folded
    if (
        len(typed) > 4
        and typed[0] == name[0]
        and OSA.distance(word.term, stem(name), score_cutoff=1) <= 1 < len(name) - 3
    ):
        return 0.8
    if abbreviates(name, typed) or abbreviates(name.removesuffix("s"), typed):
        return 0.75
    pairs = ((word.term, stem(name)), (typed, name), (stem(name), word.term))
    is_glued = any(len(part) > 3 and (whole.startswith(part) or whole.endswith(part)) for part, whole in pairs)
    return 0.7 * is_glued


def _run_together(words: Sequence[AskedWord], names: set[str]) -> Iterator[tuple[str, int, float]]:
    """ "unit price" for "unitprice", "first name" for "fname", and "date of birth" for "dob"."""
    by_stem = {stem(name): name for name in names}
    for at, word in enumerate(words):
        for run in (words[at : at + 2], words[at : at + 3]):
            if word.is_stop or len(run) < 2 or run[-1].is_stop or run[-1].clause != word.clause:
                continue
            whole, letters = "".join(one.folded for one in run), "".join(one.folded[0] for one in run)
            spellings = [(by_stem.get(stem(whole)), 1.0), (by_stem.get(stem(letters[:-1] + run[-1].folded)), 0.9)]
            spellings.append((letters if len(run) == 3 and letters in names else None, 0.7))
            for name, alike in spellings:
                yield from ((name, at + step, alike) for step, one in enumerate(run) if name and not one.is_stop)
