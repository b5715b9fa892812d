"""Whom a document means by its title's other names, by pronouns, and by "the film", "the Company" or "the Seller"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Token

from retrieval.ingest.extraction.findings import (
    ORGANISATION,
    PERSON,
    PLACE,
    Entity,
    Findings,
    Sentence,
    entity,
    set_entity,
)
from retrieval.ingest.extraction.grammar import SUBJECTS, beside, child, children, is_name, name_beside
from retrieval.ingest.extraction.names import NAME_WORDS, TYPE_OF_WORD, type_by_wording
from retrieval.ingest.extraction.spellings import Spellings
from retrieval.records.documents import Metadata
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.genders import PRONOUNS, gender_of_word
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.subjects import ITS_SUBJECT

_WE = ("we", "us", "our")
_COMPANY = entity_key(ITS_SUBJECT)
_FIRMS = (_COMPANY, "corporation", "group", "firm")
# A pronoun looks back over no more sentences than this.
_REACH = 2
_PARTY = re.compile(r"""["“‘'](?:[Tt]he )?([A-Z][\w -]{1,30}?|we|us|our),?["”’']""")


def resolve(findings: Findings, metadata: Metadata) -> None:
    """Give each spelling and each reference the key of what it means."""
    sentences, subject = findings.sentences, findings.subject
    owner = Entity(metadata.subject, entity_key(metadata.subject), ORGANISATION) if metadata.subject else None
    given = [*findings.topics, *filter(None, [owner]), *(acronym.long for acronym in findings.acronyms)]
    entities = list(dict.fromkeys([*(each for sentence in sentences for each in sentence.all_entities), *given]))
    spellings = Spellings(entities, findings.usage)
    # Other documents refer to this one by its title, so the title's key wins over a long form.
    for acronym in findings.acronyms:
        if subject and acronym.key == subject.key:
            spellings.short_keys[subject.key].add(acronym.long.key)
            spellings.rename(acronym.long.key, subject)
    kinds = _introduce(subject, metadata.title, sentences, spellings) if subject and sentences else None
    spellings.join_acronyms(each for each in findings.acronyms if not subject or each.key != subject.key)
    spellings.join_other_names(sentences, subject)
    spellings.settle_types()
    about = subject if kinds is not None else None
    if about and about.is_name and (stated := _stated_type(about, kinds or [], sentences)):
        for each in (each for each in entities if each.key == about.key):
            each.type = stated
    spellings.join_short_names(sentences, about if about and about.is_name else owner)
    spellings.settle_types()
    context = _Context(about, kinds or [], _parties(sentences, owner, metadata.title))
    for sentence in sentences:
        context.resolve(sentence)
    findings.short_keys = spellings.short_keys


def _introduce(subject: Entity, title: str, sentences: Sequence[Sentence], spellings: Spellings) -> list[str] | None:
    """Join the title with the name that the text opens with, and give the nouns that class it. None if it is absent."""
    qualifier = title.rpartition("(")[2].rstrip(") ").lower().split()[-1:] if "(" in title else []
    doc, heads = sentences[0].doc, [each for each in sentences[0].heads if not each[1].is_value]
    dated = [each for each in heads if beside(each[0], 1).startswith("(")]
    for token, name in [*[each for each in heads if each[0].dep_ in SUBJECTS][:1], *heads[:1], *dated[:1]]:
        if name.key == subject.key or _is_fuller_name(name, subject, beside(token, 1)):
            spellings.short_keys[subject.key].update([name.key] if name.key.count(" ") > 1 else [])
            spellings.rename(name.key, subject)
            kind = next((each for each in doc[token.i :] if each.dep_ == "attr"), None)
            return [*qualifier, *(noun.lower_ for noun in ((kind, *kind.conjuncts) if kind else ()))]
    is_named = any(each.key == subject.key for sentence in sentences[:3] for each in sentence.entities)
    return qualifier if qualifier or is_named else None


def _is_fuller_name(name: Entity, subject: Entity, follows: str) -> bool:
    titled, written = subject.key.split(), name.key.split()
    if not (name.is_name and written and follows in ("(", "(;", "is", "was", "are", "were", ",")):
        return False
    is_dated = follows[0] == "(" and (titled[-1] == written[-1] or titled[0] == written[0])
    return is_dated or set(titled) <= set(written) or set(written) <= set(titled)


def _stated_type(subject: Entity, kinds: list[str], sentences: Sequence[Sentence]) -> str:
    stated = next((TYPE_OF_WORD[kind] for kind in kinds if kind in TYPE_OF_WORD), "")
    lives = any(each.doc[0].lower_ in PRONOUNS for each in sentences[:3])
    return stated or (PERSON if lives and not type_by_wording(subject.text) else "")


def _parties(sentences: Sequence[Sentence], owner: Entity | None, title: str) -> dict[str, Entity]:
    """What the document calls its parties, by key: "Acme Ltd (the 'Seller')"."""
    # Two documents' unnamed companies are two companies.
    unnamed = f"the Company ({title})"
    parties = dict.fromkeys(("we", *_FIRMS[:2]), owner) if owner else {}
    parties.setdefault(_COMPANY, Entity(unnamed, entity_key(unnamed), ORGANISATION))
    for sentence in (each for each in sentences if "(" in each.text and _PARTY.search(each.text)):
        marks = [token for token in sentence.doc if token.text in "()"]
        for before, opening, closing in zip([None, *marks], marks, marks[1:], strict=False):
            terms = [entity_key(term) for term in _PARTY.findall(sentence.doc[opening.i : closing.i].text)]
            names = [each for each in sentence.names if (before.i if before else -1) < each[0].i < opening.i]
            if opening.text == "(" and terms and (party := _party_before(opening, names)):
                parties |= {"we" if term in _WE else term: party for term in terms}
    return parties


def _party_before(bracket: Token, names: list[tuple[Token, Entity]]) -> Entity | None:
    """The name that a bracket follows, past any description: "Acme Ltd, a company based in Leeds (the 'Seller')"."""
    for token, name in [each for each in names if each[1].text.split()[-1].lower() in NAME_WORDS["legal"]][-1:]:
        if beside(token, 1 + (beside(token, 1) == ",")) in ("a", "an", "of", "whose", "and", "("):
            return name
    return next((name for token, name in names if token.i == bracket.i - 1), None)


def _subject_beside(pronoun: Token, tag: str) -> Entity | None:
    """The common noun in "The bank said that it…" and "Although the huts are small, they…"."""
    verb = pronoun.head
    clauses = [*children(verb, "advcl"), *([verb.head] if verb.dep_ in ("ccomp", "advcl") else [])]
    nouns = [noun for clause in clauses if clause.i < pronoun.i and (noun := child(clause, *SUBJECTS))]
    if pronoun.dep_ not in SUBJECTS or len(nouns) != 1 or nouns[0].tag_ != tag or child(nouns[0], "conj"):
        return None
    # In "When firms cut prices, they fall", either noun could be meant.
    has_rival = any(each.tag_ == tag and each.dep_ in ("dobj", "attr") for each in verb.doc[nouns[0].i : pronoun.i])
    return found if (found := entity(nouns[0])) and not has_rival and not is_filler(found.key) else None


@dataclass
class _Context:
    """What the document and its last sentences are about."""

    subject: Entity | None
    kinds: list[str]
    parties: dict[str, Entity]
    # The main subject of each recent sentence; None stands for one that is no single entity.
    history: list[Entity | None] = field(default_factory=list)
    genders: dict[str, str] = field(default_factory=dict)

    def resolve(self, sentence: Sentence) -> None:
        if sentence.opens_paragraph and not sentence.speech:
            self.history.clear()
        here: list[Entity | None] = []
        for token in sentence.doc:
            found = entity(token)
            if not (found or token.tag_.startswith("PRP") or token.dep_ in SUBJECTS) or sentence.is_spoken(token):
                continue
            if meant := self._noun(token, found, here) if found else self._pronoun(token, here):
                has_article = found is not None and beside(token, -1) in ("the", "this")
                words, name = sentence.doc[token.i - has_article : token.i + 1], meant.refers_to or meant
                found = Entity(words.text, name.key, name.type, words.start_char, words.end_char, refers_to=name)
                set_entity(token, found)
            elif found and not found.is_name:
                found.inner = [name for name in found.inner if not (name.is_name and name.key in _FIRMS)]
            if token.dep_ in SUBJECTS and token.head.dep_ not in ("relcl", "acl"):
                is_one = not child(token, "conj") and token.tag_ != "NNS"
                place = 0 if token.head.dep_ == "ROOT" else len(here)
                here.insert(place, entity(name_beside(token) or token) if is_one else None)
        self.history = [*here[:1], *self.history][:_REACH]

    def _noun(self, token: Token, found: Entity, here: list[Entity | None]) -> Entity | None:
        if found.is_name and (party := self.parties.get(found.key)):
            return party if party.key != found.key else None
        is_definite = beside(token, -1) in ("the", "this") and found.start == token.idx
        if not is_definite or child(token, "relcl", "acl", "appos") or beside(token, 1) == "of":
            return None
        if self.subject and self.subject.type != PERSON and token.lower_ in self.kinds:
            return self.subject
        recent = next(iter((*here, *self.history)), None)
        is_firm = token.lower_ in _FIRMS and not found.is_name
        return recent if is_firm and recent and recent.type == ORGANISATION else None

    def _pronoun(self, token: Token, here: list[Entity | None]) -> Entity | None:
        word = token.lower_
        if word in PRONOUNS:
            return self._person(token, here)
        if word in ("it", "its"):
            return self._thing(token, here)
        if word == "they":
            return _subject_beside(token, "NNS")
        return self.parties.get("we") if word in _WE else None

    def _person(self, token: Token, here: list[Entity | None]) -> Entity | None:
        gender, noun = PRONOUNS[token.lower_], token.head
        # In "the son of Tom and his wife Ann", she is Tom's.
        if token.dep_ == "poss" and noun.dep_ == "conj" and noun.lower_ in ("wife", "husband"):
            return entity(noun.head) if is_name(noun.head) else None
        # An article keeps returning to its subject: "His father was a judge. He studied law."
        about = [self.subject] if self.subject and self.subject.type == PERSON else []
        # In "Ann met her", "her" is anyone but Ann.
        is_object = token.dep_ in ("dobj", "pobj", "dative")
        excluded = {each.key for each in here if each and is_object}
        for each in filter(None, (*here[:1], *about, *self.history) if about or not is_object else ()):
            # "The judge ruled, and he left" is about somebody without a name.
            if not each.is_name and not about:
                return None
            may_be = each.is_name and not (each.type in (PLACE, "work") or type_by_wording(each.text) or about)
            known = gender_of_word((each.refers_to or each).text.split()[0]) or self.genders.get(each.key, gender)
            if (each.type == PERSON or may_be) and known == gender and each.key not in excluded:
                self.genders[each.key] = gender
                return each
        return None

    def _thing(self, token: Token, here: list[Entity | None]) -> Entity | None:
        # "It is hard to say" and "it seems that" are about nothing.
        if token.lower_ == "it" and (
            token.dep_ not in SUBJECTS or child(token.head, "ccomp", "xcomp", "csubj", "acomp")
        ):
            return None
        if near := _subject_beside(token, "NN"):
            return near
        recent = next(iter((*here, *self.history)), None)
        has_rival = recent is not None and recent.is_name and recent.type != PERSON
        if self.subject and self.subject.type != PERSON and not here and not has_rival:
            return self.subject
        if recent is None or recent.type == PERSON or is_filler(recent.key):
            return None
        is_particular = recent.is_name and recent.type != UNTYPED_NAME
        return recent if is_particular or (token.lower_ == "it" and " " in recent.key and token.i == 0) else None
