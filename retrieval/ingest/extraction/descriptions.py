"""What a sentence says outside its verbs: in brackets, in lists of examples, and with possessives."""

from collections.abc import Iterator

from retrieval.ingest.extraction.names import PERSON, PLACE
from retrieval.ingest.extraction.nouns import conjuncts, entity_of, is_name
from retrieval.ingest.extraction.sentences import LIKELY, NAME_WORDS, SUBJECTS, Sentence, Span, Statement, Word
from retrieval.ingest.extraction.wording import OTHER
from retrieval.records.extraction import DATE
from retrieval.text.dates import read_date
from retrieval.text.keys import entity_key, is_filler

# Dates closer than this after a name are a reign or a term of office.
_SHORTEST_LIFE = 30
_PLACING = ("in", "at", "near", "outside", "on", "from")
_MOST_WORDS_BEFORE_A_PLACE = 3


def side_statements(sentence: Sentence) -> Iterator[Statement]:
    for word in sentence.words:
        if word.span is None or sentence.is_spoken(word):
            continue
        yield from _examples(sentence, word, word.span)
        if word.span.is_name:
            yield from _office(sentence, word, word.span)
            yield from _whereabouts(sentence, word, word.span)
        else:
            yield from _placed(sentence, word)
        owner = word.child("poss")
        # "Acme's founder" and "the traders' mood"; a pronoun alone says too little.
        if owner and owner.span and owner.tag != "PRP$" and not is_filler(word.lower):
            # In "Acme's founder Jane Doe", what Acme has is a founder.
            owned = [role for role in word.having("compound") if role.span and is_name(word)] or conjuncts(word)
            for each in (each for each in owned if each.span and not each.span.is_value):
                yield Statement(
                    owner.span, "has", entity_of(sentence, each, in_full=False), "has", LIKELY, is_minor=True
                )


def life_statements(sentence: Sentence) -> Iterator[Statement]:
    """These need no verb, which an encyclopedia's first line may lack."""
    for word in sentence.words:
        if word.span and word.span.is_name and not sentence.is_spoken(word):
            yield from _life(sentence, word, word.span)


def _office(sentence: Sentence, word: Word, name: Span) -> Iterator[Statement]:
    """ "Senator Ida Marsh", whose name is stored without the title."""
    title = sentence.text[word.start : name.start].strip().lower() if not name.refers_to else ""
    if title and title.split()[-1] in NAME_WORDS["office"]:
        yield Statement(
            name, "is", Span(word.start, name.start, title, entity_key(title)), "is a", LIKELY, is_minor=True
        )


def _placed(sentence: Sentence, noun: Word) -> Iterator[Statement]:
    """ "The plant outside Tokyo" and "a dress rehearsal in Salzburg"."""
    if noun.span is None or noun.span.is_value:
        return
    for link in noun.having("prep"):
        if link.lower not in _PLACING or not 0 < link.index - noun.index <= _MOST_WORDS_BEFORE_A_PLACE:
            continue
        for target in (each for first in link.having("pobj") for each in conjuncts(first)):
            # After a verb, the preposition may be the verb's own: "invested the profit in Acme".
            is_sure = noun.dep in SUBJECTS or (" " in noun.span.key and link.lower not in ("on", "from"))
            if target.span and is_name(target) and is_sure and (noun.dep in SUBJECTS or target.span.type == PLACE):
                phrase = f"{'are' if noun.tag == 'NNS' else 'is'} {link.lower}"
                kind = "located in" if link.lower in ("in", "at") else OTHER
                thing = entity_of(sentence, noun, in_full=False)
                yield Statement(thing, phrase, target.span, kind, LIKELY, is_minor=True)


def _examples(sentence: Sentence, noun: Word, kind: Span) -> Iterator[Statement]:
    """ "Drinks such as tea and coffee"."""
    for link in noun.having("prep"):
        is_such_as = link.lower == "as" and sentence.at(link.index - 1).lower == "such"
        first = link.child("pobj")
        if first is None or noun.tag != "NNS" or not (is_such_as or link.lower in ("including", "like")):
            continue
        # After "sales of drinks," or a longer phrase, the examples could be of either noun.
        gap = [word.lower for word in sentence.words[noun.index + 1 : link.index]]
        follows_of = noun.head is not None and noun.head.lower == "of"
        if set(gap) - {",", "such", "—"} or (follows_of and "," in gap):
            continue
        if link.lower == "like" and not (first.span and first.span.is_name):
            continue
        items = [first]
        for item in items:
            items += item.having("conj", "appos")
            if item.span and not item.span.is_value:
                member, whole = entity_of(sentence, item, in_full=False), entity_of(sentence, noun, in_full=False)
                if link.lower == "including":
                    yield Statement(whole, "include", member, "includes", LIKELY)
                else:
                    yield Statement(member, "is an example of", whole, "example of", LIKELY)


def _life(sentence: Sentence, word: Word, name: Span) -> Iterator[Statement]:
    """ "(born 1966 in Montreal)" and "(1900 – 4 May 1950)"."""
    index = word.index + 1
    # Other names and a pronunciation may come first.
    opens = word.dep in SUBJECTS and word.index <= 2 and word.head is not None
    end = word.head.index if opens and word.head else index + 1
    for opening in (each for each in sentence.words[index:end] if each.text == "("):
        aside = []
        for each in sentence.words[opening.index + 1 :]:
            if each.text == ")":
                break
            aside.append(each)
        cues = {each.lower for each in aside}
        periods = (read_date(each.text) for each in aside if each.unit and each.unit.type == DATE)
        years = [period.first[0] for period in periods if period]
        has_dash = not cues.isdisjoint(("–", "-", "—", "--"))
        is_life = (
            name.type == PERSON and has_dash and (opens or (len(years) == 2 and years[1] - years[0] > _SHORTEST_LIFE))
        )
        if cues & {"r.", "reigned", "fl.", "fl", "ruled"} or not (is_life or cues & {"born", "died", "b.", "d."}):
            continue
        event, is_dated = "was born" if is_life else "", False
        for each in aside:
            if each.lower in ("born", "b."):
                event, is_dated = "was born", False
            elif each.lower in ("died", "d.") or (each.lower in ("–", "-", "—", "--") and event):
                event, is_dated = "died", False
            elif event and each.unit and each.unit.type == DATE and not is_dated:
                is_dated = True
                link = "on" if each.unit.key.count("-") == 2 else "in"
                yield Statement(name, f"{event} {link}", each.unit, "born on" if event == "was born" else "died on")
            elif event and each.unit and each.unit.is_name and not each.unit.is_adjective:
                before = sentence.at(each.index - 1)
                follows_date = before.text == "," and (dated := sentence.at(each.index - 2).unit) and dated.type == DATE
                if before.lower in ("in", "at") or follows_date:
                    yield Statement(name, f"{event} in", each.unit, "born in" if event == "was born" else "died in")


def _whereabouts(sentence: Sentence, word: Word, name: Span) -> Iterator[Statement]:
    """ "Turin, Italy" and "the Louvre in Paris"."""
    link, after = sentence.at(word.index + 1), sentence.at(word.index + 2)
    place = after.span
    if name.is_adjective or place is None or place.type != PLACE or place.is_adjective or name.type == PERSON:
        return
    ends_there = sentence.at(after.index + 1).lower not in ("and", "or") and not after.child("conj", "case")
    is_address = link.text == "," and name.type == PLACE and ends_there and after.dep == "appos"
    if (is_address and not _is_in_list(sentence, after)) or (link.lower == "in" and link.head is word):
        yield Statement(name, "is in", place, "located in", LIKELY)


def _is_in_list(sentence: Sentence, word: Word) -> bool:
    index = word.index + 1
    while sentence.at(index).text == "," and sentence.at(index + 1).unit:
        index += 2
    index += sentence.at(index).text == ","
    return (
        sentence.at(index).lower in ("and", "or") and index > word.index + 1 and sentence.at(index + 1).unit is not None
    )
