"""Which names and phrases of a document are its entities, and each one's name, type and weight."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from spacy.tokens import Token

from retrieval.ingest.extraction.findings import FUNCTION_WORDS, PERSON, Entity, Findings, Sentence, Statement, Usage
from retrieval.ingest.extraction.grammar import NOUNS, POSSESSIVES, STATEMENT_WORDS, SUBJECTS, beside
from retrieval.ingest.extraction.names import TITLES, TYPE_OF_WORD, type_by_wording
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular

# In a document of more sentences, a phrase that occurs once is unlikely to be one of its terms.
_SHORT_DOCUMENT = 150
# "The Queen" is a name only in a story that keeps returning to her.
_FREQUENT_TITLE = 10


class Entry(NamedTuple):
    name: str
    type: str
    # How well the entity serves as the end of a link that only a shared sentence makes, from 0 to 1.
    salience: float


type Vocabulary = Mapping[str, Entry]


def build_vocabulary(findings: Findings) -> Vocabulary:
    """The document's entities, by key."""
    sentences, subject = findings.sentences, findings.subject
    is_short = len(sentences) <= _SHORT_DOCUMENT
    uses: defaultdict[str, list[Entity]] = defaultdict(list)
    for sentence in sentences:
        ends = (end for each in sentence.statements for end in (each.source, each.target))
        for each in dict.fromkeys([*sentence.all_entities, *ends]):
            uses[each.key].append(each.refers_to or each)
    defined = [term for sentence in sentences for term in sentence.defined]
    # The document itself singles these out: by an acronym, a definition, a heading or its title.
    singled = [
        *(each.long for each in findings.acronyms),
        *defined,
        *findings.topics,
        *(subject.inner if subject else ()),
    ]
    headline = {each.key: each for each in reversed(singled)}
    statements = [each for sentence in sentences for each in sentence.statements if is_short or not each.is_minor]
    stated = {end.key for each in statements for end in (each.source, each.target)}
    kept = {*stated, *_kept_keys(findings, uses, headline, is_short)} - (frozenset() if is_short else WORDS["vague"])
    types = _stated_types(statements)
    vocabulary = {}
    for key in sorted((kept | headline.keys()) - {""}):
        found = uses[key] or [headline[key]]
        is_name = 2 * sum(each.is_name for each in found) > len(found)
        kind = next((each.type for each in found if each.is_name), UNTYPED_NAME)
        if subject and subject.key == key:
            name, is_name = subject.text, subject.is_name
            kind = types.get(key, subject.type) if subject.type == UNTYPED_NAME else subject.type
        elif found[0].is_value or 2 * sum(each.is_adjective for each in found) > len(found):
            vocabulary[key] = Entry(found[0].text, found[0].type, 0.0)
            continue
        elif is_filler(key) and not (is_short and key in stated and key in STATEMENT_WORDS["general"]):
            continue
        else:
            name = _display_name(key, found, headline.get(key), is_name)
            kind = type_by_wording(name) or types.get(key) or kind
        salience = _salience(key, is_name, key in headline, len(found), len(sentences))
        vocabulary[key] = Entry(name, kind if is_name else CONCEPT, salience)
    return vocabulary


def _stated_types(statements: list[Statement]) -> dict[str, str]:
    """What is said to be a river is a place, whatever the tagger took it for. A "player" may be a firm, though."""
    classed = (each for each in reversed(statements) if each.type in ("is a", "example of"))
    kinds = ((each.source.key, TYPE_OF_WORD.get(each.target.key.split(" ")[-1], PERSON)) for each in classed)
    return {key: kind for key, kind in kinds if kind != PERSON}


def _kept_keys(
    findings: Findings, uses: Mapping[str, list[Entity]], headline: Container[str], is_short: bool
) -> Iterator[str]:
    standing = {each.key for sentence in findings.sentences for each in sentence.entities}
    for passage in findings.passages:
        for sentence in passage.sentences:
            is_prose = sentence.is_parsed and not sentence.is_title
            for token, found in sentence.heads:
                recurs = is_short or len(uses[found.key]) > 1
                if passage.is_table:
                    is_cell = beside(token, -1)[-1:] in (":", "") and beside(token, 1) in (";", "")
                    is_kept = found.is_name and is_cell and not all(map(findings.usage.is_ordinary, found.text.split()))
                elif not is_prose:
                    is_kept = found.key in findings.listed or (recurs and _is_plainly_a_name(sentence, token, found))
                elif found.is_name:
                    is_title = found.key in TITLES or found.key in TYPE_OF_WORD
                    is_kept = not is_title or len(uses[found.key]) >= _FREQUENT_TITLE
                else:
                    is_kept = not found.is_value and _is_term(token, found, recurs, headline, findings.usage)
                yield from [found.key] * is_kept
                for inner in found.inner if is_prose else ():
                    is_head = is_short and inner.end == found.end and inner.text.count(" ") == 1
                    is_used = is_head or inner.key in standing or len(uses[inner.key]) > 2
                    yield from [inner.key] * (inner.is_name or (" " in inner.key and is_used))


def _is_plainly_a_name(sentence: Sentence, token: Token, found: Entity) -> bool:
    """Capitals are the only clue, and German gives one to every noun: "Die Stadt" is no name."""
    is_inside = token.i > 0 or sentence.is_parsed
    return found.is_name and " " in found.key and is_inside and sentence.doc[0].lower_ not in FUNCTION_WORDS


def _is_term(head: Token, term: Entity, recurs: bool, headline: Container[str], usage: Usage) -> bool:
    if " " not in term.key:
        is_rare = len(term.key) > 7 and not usage.is_listed(term.key)
        return term.key not in WORDS["vague"] and head.tag_ in NOUNS and len(term.key) > 2 and (recurs or is_rare)
    if recurs:
        return True
    # Once is enough for a compound noun, a sentence's subject, or a kind of something that has a heading.
    before = [token for token in head.doc[: head.i] if token.idx >= term.start]
    is_compound = all(token.tag_ in NOUNS or token.lower_.endswith(("al", "ic")) for token in before)
    is_subject = head.dep_ in SUBJECTS and head.i - len(before) <= 1
    return is_subject or (len(before) <= 2 and (is_compound or term.key.partition(" ")[2] in headline))


def _display_name(key: str, uses: list[Entity], headline: Entity | None, is_name: bool) -> str:
    written = [each for each in (*uses, headline or uses[0]) if entity_key(each.text) == key] or uses
    forms = Counter(each.text for each in written if each.is_name == is_name) or Counter(each.text for each in written)
    if is_name:
        # "Trader Joe's" looks like a possessive wherever a noun follows it.
        often = max(2, forms.total() / 10)
        possessives = (form for form, count in forms.items() if form.endswith(POSSESSIVES) and count >= often)
        return next(possessives, forms.most_common(1)[0][0])
    # The singular, unless the document mostly uses the plural ("raw materials").
    singulars = Counter({form: n for form, n in forms.items() if singular(last := form.split()[-1].lower()) == last})
    is_natural = 3 * singulars.total() >= forms.total() or (headline and headline.text in singulars)
    return (singulars if is_natural else forms).most_common(1)[0][0]


def _salience(key: str, is_name: bool, is_headline: bool, count: int, sentences: int) -> float:
    """Specific entities that recur score best; a bare noun that is on every page scores least."""
    if key in WORDS["vague"] or key in STATEMENT_WORDS["general"]:
        return 0.0
    is_specific = is_name or " " in key
    base = 0.7 if is_name else 0.55 if is_specific else 0.3
    recurrence = 0.05 * min(math.log2(count), 3) if is_specific else 0.0
    is_everywhere = not is_specific and count > max(20, sentences / 100)
    return min(1.0, base + recurrence + 0.3 * is_headline) * (0.55 if is_everywhere else 1.0)
