"""Which words of a question stand for the documents, as "invoices" does, and which documents those are."""

import math
from collections.abc import Sequence
from itertools import pairwise

from retrieval.index.clues import Word
from retrieval.index.context import SearchContext
from retrieval.index.fields import columns
from retrieval.index.series import ANY_DOCUMENT, ANY_FORM, Series, known_documents
from retrieval.providers.reader import load_reader
from retrieval.records.documents import Document
from retrieval.text.keys import singular
from retrieval.text.values import label_key

# Whether a noun is another word for what a series is called, as "contract" is for "Agreement": the cosines from
# which the reader is asked, what it is asked, and the chance of two yeses that settles it.
_NEAR, _NEAR_A_FORM = 0.55, 0.4
_IS_SAME_KIND = (
    'Could "{noun}" be another word for "{name}"?',
    'Each file in a folder is one {name}. Someone asks "How many {noun}s are there?" '
    "Can this be answered by counting the files?",
)
_OPTIONS = "\n\nOPTIONS:\n- Yes\n- No"
_SAME_KIND = 0.58


def document_nouns(
    search: SearchContext, words: Sequence[Word], documents: dict[str, Document]
) -> tuple[list[Word], list[Word], list[Series]]:
    """The words for the documents themselves, those for what each has one of, and the series that they speak of."""
    known = known_documents(search.tables)
    in_view = [each for each in (*known.series_of(documents), known.rest) if len(documents.keys() & each.ids) > 0]
    small = [word for word in words if word.case == "small"]
    if any_ := [word for word in small if word.terms[-1] in ANY_DOCUMENT and word.text.lower().endswith("s")]:
        return any_, [], in_view
    held, called = columns(search.tables), {s: [w for w in small if w.terms[-1] in s.called] for s in in_view}
    owners = [
        word
        for word in small
        if any(word.terms[-1] in each.owners - each.called for each in in_view)
        if (column := held.get(label_key(word.text))) is None or column.kind != "amount"
    ]
    if not any(called.values()):
        others = [word for word in small if word not in owners and label_key(word.text) not in held]
        asked = {after for word, after in pairwise(words) if word.text.lower() in ("which", "what")}
        others = [word for word in others if word in asked or singular(word.text.lower()) != word.text.lower()]
        called = {each: _other_words_for(search, each, others) for each in in_view}
    owned = [each for each in in_view if any(word.terms[-1] in each.owners for word in owners)]
    series = [each for each in in_view if called[each]] or owned or [each for each in in_view if each.labels]
    owners = [word for word in owners if any(word.terms[-1] in each.owners for each in series)]
    return [word for word in small if any(word in each for each in called.values())], owners, series


def _other_words_for(search: SearchContext, series: Series, words: Sequence[Word]) -> list[Word]:
    """The embedder finds "patient" as near to "clinical study" as "trial" is, so the reader has the last word."""
    if any_ := [word for word in words if series.labels and word.terms[-1] in ANY_FORM]:
        return any_
    if not series.name or not words:
        return []
    nouns = [singular(word.text.lower()) for word in words]
    cosines = (search.embed(nouns) @ search.embed([series.name, *series.name.split()]).T).max(axis=1)
    best = int(cosines.argmax())

    def chance() -> float:
        reader = load_reader(search.resources.settings.reader_model, search.progress)
        prompts = (each.format(name=series.name, noun=nouns[best]) + _OPTIONS for each in _IS_SAME_KIND)
        return math.prod(sum(r.chance for r in reader.complete(text) if r.words == "Yes") for text in prompts)

    is_near = cosines[best] >= (_NEAR_A_FORM if series.labels else _NEAR)
    is_same = is_near and search.tables.cache.get(("same kind", series.name, nouns[best]), chance) >= _SAME_KIND
    return [words[best]] if is_same else []
