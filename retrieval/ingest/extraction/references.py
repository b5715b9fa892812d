"""Whom a document means by "he", "it", "the film", "we" and "the Seller"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from retrieval.ingest.extraction.names import ORGANISATION, PERSON, PLACE, TYPE_OF_WORD, type_by_wording
from retrieval.ingest.extraction.sentences import NAME_WORDS, SUBJECTS, Sentence, Span, Usage, Word
from retrieval.ingest.extraction.spellings import Spellings, settle_types
from retrieval.ingest.extraction.terms import Acronym
from retrieval.records.documents import Metadata
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.genders import PRONOUNS, gender_of_word
from retrieval.text.keys import entity_key, is_filler

_WE = ("we", "us", "our")
_COMPANY = ("company", "corporation", "registrant", "group", "firm")
# A pronoun looks back over no more sentences than this.
_REACH = 2
_PARTY = re.compile(r"""["“‘'](?:[Tt]he )?([A-Z][\w -]{1,30}?|we|us|our),?["”’']""")
_LIFE_DATES = re.compile(r"\bborn\b|\([^()]*\d{3,4}\s*[-–—][^()]*\d{3,4}[^()]*\)[^()]{0,60}\bwas\b")


def resolve(
    sentences: Sequence[Sentence],
    topics: Sequence[Span],
    acronyms: Sequence[Acronym],
    subject: Span | None,
    metadata: Metadata,
    usage: Usage,
) -> dict[str, set[str]]:
    """Give each reference the key of what it means. Returns the keys that mean the same in any document."""
    owner = Span(0, 0, metadata.subject, entity_key(metadata.subject), ORGANISATION) if metadata.subject else None
    given = [*topics, *([owner] if owner else []), *(acronym.long for acronym in acronyms)]
    spans = list(dict.fromkeys([*(span for sentence in sentences for span in sentence.all_spans()), *given]))
    spellings = Spellings(spans, usage)
    spellings.join_forms(spans)
    kinds: frozenset[str] = frozenset()
    if subject and sentences:
        # Other documents refer to this one by its title, so the title's key wins over a long form.
        for acronym in acronyms:
            if acronym.key == subject.key:
                spellings.short_keys[subject.key].add(acronym.long.key)
                spellings.rename(acronym.long.key, subject)
        kinds = _introduce(subject, metadata.title, sentences, spellings)
    spellings.join_acronyms(acronym for acronym in acronyms if not subject or acronym.key != subject.key)
    spellings.join_other_names(sentences, subject)
    is_introduced = subject is not None and bool(kinds)
    settle_types(spans)
    if subject and is_introduced:
        _type_subject(subject, kinds, sentences, spans)
    spellings.join_short_names(sentences, subject if subject and is_introduced and subject.is_name else owner)
    settle_types(spans)
    parties = _parties(sentences, owner, metadata.title)
    context = _Context(subject if is_introduced else None, kinds, parties, usage)
    for sentence in sentences:
        context.read(sentence)
    return spellings.short_keys


def _introduce(subject: Span, title: str, sentences: Sequence[Sentence], spellings: Spellings) -> frozenset[str]:
    """Join the title with the name that the text opens with, and give the nouns that class it. None if it is absent."""
    qualifier = title.rpartition("(")[2].rstrip(") ").lower().split()[-1:] if "(" in title else []
    opening = sentences[0]
    words = [word for word in opening.words if word.span and not word.span.is_value]
    word = next((word for word in words if word.dep in SUBJECTS), words[0] if words else None)
    first = words[0] if words and words[0].index <= 2 else None
    for each in filter(None, (word, first)):
        if each.span and (
            each.span.key == subject.key or _is_fuller_name(each.span, subject, opening.at(each.index + 1))
        ):
            if each.span.key != subject.key:
                spellings.short_keys[subject.key].update([each.span.key] if each.span.key.count(" ") > 1 else [])
                spellings.rename(each.span.key, subject)
            verb = next((word for word in opening.words[each.index :] if word.child("attr")), each)
            classes = [noun for attr in verb.having("attr") for noun in (attr, *attr.having("conj"))]
            return frozenset([*qualifier, *(noun.lower for noun in classes), "article"])
    named = any(span.key == subject.key for sentence in sentences[:3] for span in sentence.spans)
    return frozenset([*qualifier, "article"] if named or opening.words[0].lower in ("he", "she", "it") else qualifier)


def _is_fuller_name(name: Span, subject: Span, follows: Word) -> bool:
    titled, written = subject.key.split(), name.key.split()
    if not (name.is_name and written and follows.lower in ("(", "is", "was", "are", "were", ",")):
        return False
    shared = set(titled) & set(written) - {"of", "the", "and"}
    is_dated = follows.text == "(" and (titled[-1] == written[-1] or titled[0] == written[0])
    return set(titled) <= set(written) or set(written) <= set(titled) or is_dated or len(shared) > 1


def _type_subject(subject: Span, kinds: frozenset[str], sentences: Sequence[Sentence], spans: Sequence[Span]) -> None:
    stated = next((TYPE_OF_WORD[kind] for kind in sorted(kinds) if kind in TYPE_OF_WORD), "")
    has_pronouns = any(sentence.words[0].lower in PRONOUNS for sentence in sentences[:3])
    if stated in ("", PERSON) and (_LIFE_DATES.search(sentences[0].text) or has_pronouns):
        stated = PERSON if stated or not type_by_wording(subject.text) else ""
    for span in spans if stated and subject.is_name else ():
        if span.key == subject.key:
            span.type = stated


def _parties(sentences: Sequence[Sentence], owner: Span | None, title: str) -> dict[str, Span]:
    """What the document calls its parties, by key: "Acme Ltd (the 'Seller')"."""
    parties = dict.fromkeys(("we", *_COMPANY[:3]), owner) if owner else {}
    for sentence in sentences:
        for bracket in re.finditer(r"\(([^()]*)\)", sentence.text):
            terms = [entity_key(term) for term in _PARTY.findall(bracket[1])]
            if terms and (party := _party_before(sentence, bracket.start())):
                is_short_name = [term for term in terms if term in party.key and term not in _COMPANY]
                for term in terms:
                    parties["we" if term in _WE else term] = party
                if not is_short_name and set(terms) & set(_COMPANY):
                    parties.setdefault("we", party)
    # Two documents' unnamed companies are two companies.
    name = f"the Company ({title})"
    return {"company": Span(0, 0, name, entity_key(name), ORGANISATION)} | parties


def _party_before(sentence: Sentence, position: int) -> Span | None:
    """The name that a bracket follows, past any description: "Acme Ltd, a company based in Leeds (the 'Seller')"."""
    opening = max(sentence.text.rfind(")", 0, position), 0)
    names = [w.unit for w in sentence.words if w.unit and w.unit.is_name and opening <= w.start and w.end <= position]
    firms = [name for name in names if name.text.split()[-1].lower() in NAME_WORDS["legal"]]
    if firms and re.match(r",? (?:an?|of|whose|and its) |\s*\(", sentence.text[firms[-1].end :]):
        return firms[-1]
    return names[-1] if names and not sentence.text[names[-1].end : position].strip() else None


def _subject_beside(pronoun: Word, tag: str) -> Span | None:
    """The common noun in "The bank said that it…" and "Although the huts are small, they…"."""
    verb = pronoun.head
    if verb is None or pronoun.dep not in SUBJECTS:
        return None
    earlier = [*verb.having("advcl"), *([verb.head] if verb.head and verb.dep in ("ccomp", "advcl") else [])]
    clauses = [each for each in earlier if each.index < pronoun.index and each.child(*SUBJECTS)]
    noun = clauses[0].child(*SUBJECTS) if len(clauses) == 1 else None
    if noun is None or noun.tag != tag or noun.span is None or noun.child("conj") or is_filler(noun.span.key):
        return None
    # In "When firms cut prices, they fall", either noun could be meant.
    between = (word for word in clauses[0].subtree() if noun.index < word.index < pronoun.index)
    return None if any(word.tag == tag and word.dep in ("dobj", "attr") for word in between) else noun.span


@dataclass
class _Context:
    """What the last sentences were about."""

    subject: Span | None
    kinds: frozenset[str]
    parties: dict[str, Span]
    usage: Usage
    # For each sentence so far, its main subjects; None stands for one that is no entity.
    history: list[list[Span | None]] = field(default_factory=list)
    genders: dict[str, str] = field(default_factory=dict)

    def read(self, sentence: Sentence) -> None:
        if sentence.opens_paragraph and not sentence.speech:
            self.history.clear()
        here: list[Span | None] = []
        for word in sentence.words:
            is_spoken = bool(sentence.speech) and sentence.is_spoken(word)
            meant = None if is_spoken else self._meant(sentence, word, here)
            if meant:
                own, name = word.span or sentence.span(word.index, word.index), meant.refers_to or meant
                article = sentence.at(word.index - 1)
                start = article.start if word.span and article.lower in ("the", "this") else own.start
                word.span = Span(start, own.end, sentence.text[start : own.end], name.key, name.type, refers_to=name)
            elif word.span and word.unit is not word.span:
                self._own_inner_parties(word.span)
            verb = word.head
            if word.dep in SUBJECTS and verb and not is_spoken and verb.dep not in ("relcl", "acl"):
                named = next((each.span for each in word.having("appos") if each.span and each.span.is_name), None)
                span = word.span if word.span and word.span.is_name else named or word.span
                is_one = not word.child("conj") and word.tag != "NNS"
                here.insert(0 if verb.dep == "ROOT" else len(here), span if is_one else None)
        if here:
            self.history = [*self.history[1 - _REACH :], here]

    def _own_inner_parties(self, span: Span) -> None:
        span.inner = [name for name in span.inner if not (name.is_name and name.key in _COMPANY)]

    def _meant(self, sentence: Sentence, word: Word, here: list[Span | None]) -> Span | None:
        span, lower = word.span, word.lower
        if lower in PRONOUNS:
            return self._person(sentence, word, here)
        if lower in ("it", "its"):
            return self._thing(word, here)
        if lower == "they" and (plural := _subject_beside(word, "NNS")):
            return plural
        if lower in _WE and word.text != "US":
            return self.parties.get("we")
        if lower in ("they", "their") and self.subject and self.subject.type == ORGANISATION and not here:
            return self.subject if all(self._is_subject(subjects[0]) for subjects in self.history) else None
        if span is None or span.is_value:
            return None
        if word.unit is span and span.key in self.parties and not word.text.islower():
            return None if self.parties[span.key].key == span.key else self.parties[span.key]
        is_definite = sentence.at(word.index - 1).lower in ("the", "this") and span.start == word.start
        is_kind = self.subject is not None and self.subject.type != PERSON and lower in self.kinds - {"article"}
        is_narrowed = word.child("relcl", "acl", "appos") or sentence.at(word.index + 1).lower == "of"
        if not is_definite or is_narrowed or (span.is_name and not is_kind):
            return None
        if is_kind:
            return self.subject
        if lower in _COMPANY:
            recent = next(self._recent(here), None)
            return recent if recent and recent.type == ORGANISATION else None
        return None

    def _is_subject(self, span: Span | None) -> bool:
        return span is not None and self.subject is not None and span.key == self.subject.key

    def _recent(self, here: list[Span | None]) -> Iterator[Span | None]:
        yield from here[:1]
        yield from (subjects[0] for subjects in reversed(self.history))

    def _person(self, sentence: Sentence, word: Word, here: list[Span | None]) -> Span | None:
        gender = PRONOUNS[word.lower]
        if word.lower in ("her", "him") and word.dep in SUBJECTS:
            return None
        # In "the son of Tom and his wife Ann", she is Tom's.
        noun = word.head if word.dep == "poss" else None
        if noun and noun.dep == "conj" and noun.head and noun.lower in ("wife", "husband"):
            return noun.head.span if noun.head.span and noun.head.span.is_name else None
        # In "Ann met her", "her" is anyone but Ann.
        is_object = word.dep in ("dobj", "pobj", "dative")
        excluded = {span.key for span in here if span} if is_object else set()
        article_subject = [self.subject] if self.subject and self.subject.type == PERSON else []
        if is_object and not article_subject:
            return None
        recent = list(self._recent(here))
        # An article keeps returning to its subject: "His father was a judge. He studied law."
        for span in (*(span for span in recent[:1] if here), *article_subject, *recent):
            if span is None or span.key in excluded:
                continue
            if not span.is_name:
                # "The judge ruled, and he left" is about somebody without a name.
                if article_subject:
                    continue
                return None
            titled = gender_of_word((span.refers_to or span).text.split()[0])
            may_be_person = span.type == PERSON or (
                span.type not in (PLACE, "work") and not type_by_wording(span.text) and not article_subject
            )
            if may_be_person and (titled or self.genders.get(span.key, gender)) == gender:
                self.genders[span.key] = gender
                return span
        return None

    def _thing(self, word: Word, here: list[Span | None]) -> Span | None:
        verb = word.head
        if word.lower == "it":
            if word.dep not in SUBJECTS or verb is None:
                return None
            # "It is hard to say" and "it seems that" are about nothing.
            if any(each.child("ccomp", "xcomp", "csubj") for each in (verb, *verb.having("acomp"))) or verb.child(
                "acomp"
            ):
                return None
            if singular := _subject_beside(word, "NN"):
                return singular
        recent = next(self._recent(here), None)
        has_rival = recent is not None and recent.is_name and recent.type != PERSON
        if self.subject and self.subject.type != PERSON and not here and not has_rival:
            return self.subject
        if recent is None or recent.type == PERSON or recent.is_value or is_filler(recent.key):
            return None
        is_particular = recent.is_name and (recent.type != UNTYPED_NAME or bool(here))
        return recent if is_particular or (word.lower == "it" and " " in recent.key and word.index == 0) else None
