"""From an LLM's reply to an extraction that holds only what the passage backs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from pydantic import BaseModel

from retrieval.records.extraction import CO_OCCURRENCE, ExtractedRelation, Extraction, Mention
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.sentences import sentences
from retrieval.text.words import tokens

_CONCEPT = "concept"
_TYPE_SPELLINGS = {"organization": "organisation", "company": "organisation", "location": "place", "term": _CONCEPT}
_MAX_LABEL_CHARACTERS = 120
# A sentence that names one end leaves the other to a pronoun, which cannot be checked.
_ONE_END_CONFIDENCE = 0.7


class ClaimedEntity(BaseModel):
    name: str
    type: str
    aliases: list[str]
    evidence: str
    defined: bool


class ClaimedRelation(BaseModel):
    source: str
    type: str
    target: str
    evidence: str
    confidence: float


class Claims(BaseModel):
    entities: list[ClaimedEntity]
    relations: list[ClaimedRelation]


class Checked(NamedTuple):
    extraction: Extraction
    dropped_entities: int
    dropped_relations: int
    # The reply claimed things, and the passage backs none of them.
    is_unfounded: bool


def check_claims(claims: Claims, content: str, local: Extraction) -> Checked:
    """Keep the claims that the passage backs, and what the local extractor says that the passage is about."""
    passage = _Passage(content)
    entities = _Entities(passage, local.mentions)
    dropped_entities = sum(not entities.add(entity) for entity in claims.entities)
    checked = [_relation(claim, passage, entities) for claim in claims.relations]
    relations = {(found.source, found.type, found.target): found for found in checked if found}
    subjects = [mention for mention in local.mentions if mention.about and mention.key not in entities.mentions]
    return Checked(
        Extraction(mentions=(*entities.mentions.values(), *subjects), relations=tuple(relations.values())),
        dropped_entities,
        dropped_relations=checked.count(None),
        is_unfounded=bool(claims.entities or claims.relations) and not entities.mentions,
    )


@dataclass(frozen=True)
class _Sentence:
    text: str
    words: str

    def names(self, forms: Iterable[str]) -> bool:
        return any(form in self.words for form in forms)


class _Passage:
    def __init__(self, content: str) -> None:
        self.sentences = [_Sentence(text, _words(text)) for text in sentences(content)]
        self._words = "".join(sentence.words for sentence in self.sentences)

    def count(self, name: str) -> int:
        words = _words(name)
        return self._words.count(words) if words else 0

    def quoted(self, quote: str) -> list[_Sentence]:
        """The sentences that a quotation comes from. None do unless it has the passage's words, in their order."""
        words = _words(quote)
        start = self._words.find(words) if words else -1
        if start < 0:
            return []
        ends = accumulate(len(sentence.words) for sentence in self.sentences)
        return [
            sentence
            for sentence, end in zip(self.sentences, ends, strict=True)
            if end > start and end - len(sentence.words) < start + len(words)
        ]


class _Entities:
    """The checked mentions of one passage, which any of their names will find."""

    def __init__(self, passage: _Passage, local: tuple[Mention, ...]) -> None:
        self.mentions: dict[str, Mention] = {}
        self._passage = passage
        self._local = _by_any_name(local)

    def add(self, claim: ClaimedEntity) -> Mention | None:
        """The entity's mention, or None when the passage does not name it."""
        name = _label(claim.name)
        known = self._known(name) or Mention(key=entity_key(name), name=name, type=_CONCEPT)
        # The document may have spelled out an acronym elsewhere. The reply's own aliases prove nothing.
        if not any(map(self._is_named, [name, *known.aliases])):
            return None
        if known.key in self.mentions:
            return known
        aliases = [alias for alias in map(_label, [name, *known.aliases, *claim.aliases]) if self._is_named(alias)]
        forms = [_words(alias) for alias in aliases]
        quoted = [sentence for sentence in self._passage.quoted(claim.evidence) if sentence.names(forms)]
        # A name may run over a line break, and so stand in no one sentence.
        naming = quoted or [sentence for sentence in self._passage.sentences if sentence.names(forms)]
        defines = claim.defined and bool(quoted)
        keeps_description = known.defines and not defines
        kind = _label(claim.type).lower()
        acronyms = [entity_key(alias) for alias in claim.aliases if alias in aliases and _is_acronym(alias, name)]
        self.mentions[known.key] = Mention(
            key=known.key,
            name=known.name,
            type=_TYPE_SPELLINGS.get(kind, kind) or known.type,
            description=naming[0].text if naming and not keeps_description else known.description,
            defines=defines or known.defines,
            about=defines or known.about,
            count=max(known.count, self._passage.count(name)),
            aliases=_others([*known.aliases, *aliases], known.name),
            short_keys=_others([*known.short_keys, *acronyms], known.key),
        )
        return self.mentions[known.key]

    def end(self, name: str) -> Mention | None:
        """The mention at one end of a relation. Models forget to list some, which the passage may name even so."""
        listed = _by_any_name(self.mentions.values()).get(entity_key(name))
        return listed or self.add(ClaimedEntity(name=name, type="", aliases=[], evidence="", defined=False))

    def _known(self, name: str) -> Mention | None:
        """The local extractor's key comes first, so that passages agree whichever extractor read them."""
        key = entity_key(name)
        if local := self._local.get(key):
            return self.mentions.get(local.key, local)
        return self.mentions.get(key)

    def _is_named(self, name: str) -> bool:
        return not is_filler(entity_key(name)) and self._passage.count(name) > 0


def _relation(claim: ClaimedRelation, passage: _Passage, entities: _Entities) -> ExtractedRelation | None:
    quoted = passage.quoted(claim.evidence)
    if not quoted:
        return None
    source, target = entities.end(claim.source), entities.end(claim.target)
    if source is None or target is None or source.key == target.key:
        return None
    forms = [[_words(name) for name in (end.name, *end.aliases)] for end in (source, target)]
    ends_named = {sentence: sum(map(sentence.names, forms)) for sentence in quoted}
    best = max(quoted, key=ends_named.__getitem__)
    if not ends_named[best]:
        return None
    kind = _label(claim.type.replace("_", " ")).lower() or CO_OCCURRENCE
    phrase = "" if kind == CO_OCCURRENCE else kind
    confidence = min(1.0, max(0.0, claim.confidence))
    return ExtractedRelation(
        source=source.key,
        target=target.key,
        type=kind,
        directed=kind != CO_OCCURRENCE,
        phrase=phrase,
        evidence=best.text,
        confidence=confidence if ends_named[best] == 2 else confidence * _ONE_END_CONFIDENCE,
    )


def _words(text: str) -> str:
    """Each word in brackets, without case, accents or number, so that `in` matches whole words only."""
    keys = (entity_key(text[token.start : token.end]).lower() for token in tokens(text))
    return "".join(f"[{key}]" for key in keys if key)


def _is_acronym(alias: str, name: str) -> bool:
    return alias.isupper() and len(alias) < len(name)


def _label(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())[:_MAX_LABEL_CHARACTERS]


def _others(values: list[str], own: str) -> tuple[str, ...]:
    return tuple(value for value in dict.fromkeys(values) if value != own)


def _by_any_name(mentions: Iterable[Mention]) -> dict[str, Mention]:
    """An entity's own key wins over another's alias."""
    by_key = {mention.key: mention for mention in mentions}
    by_alias = {key: one for one in by_key.values() for key in (*one.short_keys, *map(entity_key, one.aliases))}
    return by_alias | by_key
