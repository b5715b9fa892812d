"""From a document's passages to its findings. `annotate` names the steps in their order.

Take "Ida Marsh founded Aspen Pier. She sold it." spaCy parses each sentence. `names` finds the two names, `name_types`
types them, and `merging` makes one token of each. `terms` finds the noun phrases, and `references` who "she" is.
`statements` then walks from each verb (`clauses`), if the writer vouches for it (`claims`), and tries the `patterns`.
"""

import re
from collections.abc import Iterator, Sequence

from spacy.tokens import Span

from retrieval.ingest.extraction.findings import FUNCTION_WORDS, Entity, Findings, Passage, Sentence, Usage, entity
from retrieval.ingest.extraction.mending import mend_missed_verb
from retrieval.ingest.extraction.merging import KnownPhrases, find_units, join_hyphenated, merge
from retrieval.ingest.extraction.name_types import Verdicts, judge_names
from retrieval.ingest.extraction.names import as_name, find_names, type_by_wording
from retrieval.ingest.extraction.references import resolve
from retrieval.ingest.extraction.statements import find_statements
from retrieval.ingest.extraction.terms import defined_terms, find_acronyms, find_terms, idioms, opening_term
from retrieval.ingest.extraction.topics import find_topics, title_entity
from retrieval.ingest.language import LANGUAGES, detect_language
from retrieval.providers.name_tagger import NameTagger
from retrieval.providers.parser import Parser
from retrieval.records.base import Progress
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.sentences import sentence_spans

# Longer runs of words are tables or word lists, not statements.
_MAX_SENTENCE_WORDS = 150
# A passage shorter than this says too little about its language, and is taken to be in its document's.
_SHORT_PASSAGE = 200
_SPEECH = re.compile(r'“[^”\n]*”?|(?<!\w)‘[^\n]*?(?:’(?!\w)|$)|(?<![\w.,])"[^"\n]*"', re.MULTILINE)

type _Names = dict[Sentence, list[tuple[Span, Entity]]]


def annotate(
    parser: Parser, tagger: NameTagger | None, documents: Sequence[tuple[Metadata, Sequence[Chunk]]], progress: Progress
) -> Iterator[Findings]:
    split = [list(_passages(parser, chunks)) for _, chunks in documents]
    # Parsing all the documents at once is much faster than parsing each short one.
    sentences = [sentence for passages in split for passage in passages for sentence in passage.sentences]
    parser.annotate([sentence.doc for sentence in sentences if sentence.is_parsed], progress)
    for sentence in sentences:
        join_hyphenated(sentence.doc, sentence.text)
    for passages, (metadata, chunks) in zip(split, documents, strict=True):
        findings = _with_topics(parser, passages, metadata.title, chunks)
        _merge_units(parser, findings, *_typed_names(tagger, findings, progress))
        for sentence in findings.sentences:
            mend_missed_verb(sentence, findings.usage)
            find_terms(sentence)
        if metadata.title.islower():
            _drop_unmentioned_subject(findings)
        resolve(findings, metadata)
        for sentence in findings.sentences:
            if sentence.is_parsed and parser.language == "en":
                # Patterns ask for an entity's type, which is settled only now.
                for token in sentence.doc:
                    token.ent_type_ = found.type if (found := entity(token)) else ""
                sentence.defined = list(defined_terms(sentence))
                sentence.statements = find_statements(sentence, findings.usage)
        yield findings


def _passages(parser: Parser, chunks: Sequence[Chunk]) -> Iterator[Passage]:
    of_document = detect_language("\n".join(chunk.content for chunk in chunks if not chunk.table))
    for chunk in chunks:
        text = "" if _is_left_out(chunk) else chunk.content
        has_own = len(text) >= _SHORT_PASSAGE and len(chunks) > 1 and not chunk.table
        is_known = (detect_language(text) if has_own else of_document) == LANGUAGES.get(parser.language)
        speech = [match.span() for match in _SPEECH.finditer(text) if " " in match[0].strip('" ')]
        passage = Passage([], is_table=chunk.table is not None)
        for start, end in sentence_spans(text):
            doc = parser.tokenise(text[start:end])
            spoken = [
                range(*(len(" ".join(text[start:at].split())) for at in stretch))
                for stretch in speech
                if stretch[0] < end and stretch[1] > start
            ]
            is_parsed = is_known and not chunk.table and len(doc) <= _MAX_SENTENCE_WORDS
            passage.sentences.append(Sentence(text[start:end], doc, is_parsed, text[start - 1 : start] in "\n", spoken))
        yield passage


def _is_left_out(chunk: Chunk) -> bool:
    return chunk.table is not None and chunk.table.is_past_limit


def _with_topics(parser: Parser, passages: list[Passage], title: str, chunks: Sequence[Chunk]) -> Findings:
    usage = Usage(parser, (sentence for passage in passages if not passage.is_table for sentence in passage.sentences))
    titled = title_entity(parser, title, usage)
    for passage, chunk, topics in zip(passages, chunks, find_topics(parser, title, titled, chunks, usage), strict=True):
        passage.topics = [] if _is_left_out(chunk) else topics
    return Findings(passages, usage, titled if passages and titled in passages[0].topics else None)


def _typed_names(tagger: NameTagger | None, findings: Findings, progress: Progress) -> tuple[_Names, list[Entity]]:
    """The names that capitals show in each sentence, and those that only the tagger knows."""
    usage = findings.usage
    names = {each: [(span, as_name(span, usage)) for span in find_names(each, usage)] for each in findings.sentences}
    legible = {
        s: names[s] for passage in findings.passages for s in passage.sentences if s.is_parsed or passage.is_table
    }
    verdicts = judge_names(tagger, legible, usage, progress) if tagger else Verdicts()
    for found in names.values():
        found[:] = [(s[1:], as_name(s[1:], usage)) if name.key in verdicts.overlong else (s, name) for s, name in found]
    listed = [Entity.of(span, UNTYPED_NAME) for span in verdicts.found]
    findings.listed = frozenset(name.key for name in listed)
    for name in (*(name for found in names.values() for _, name in found), *listed, *findings.topics):
        for each in (name, *name.inner):
            if each.key in verdicts.types and each.is_name and not each.is_adjective:
                each.type = type_by_wording(each.text) or verdicts.types[each.key]
    return names, listed


def _merge_units(parser: Parser, findings: Findings, names: _Names, listed: list[Entity]) -> None:
    usage, subject = findings.usage, findings.subject
    spelled: _Names = {}
    for passage in findings.passages:
        for sentence in passage.sentences:
            acronyms = list(find_acronyms(sentence.doc)) if "(" in sentence.text or ", or " in sentence.text else []
            passage.acronyms += [acronym for _, acronym in acronyms]
            spelled[sentence] = [(span, acronym.long) for span, acronym in acronyms]
    openings = {sentence: list(opening_term(sentence, usage)) for sentence in findings.sentences}
    vouched = [*findings.topics, *(term for found in (*spelled.values(), *openings.values()) for _, term in found)]
    # A plain compound needs no help: the parser finds it, and knows when "customer needs" is a clause.
    hard = [each for each in vouched if not FUNCTION_WORDS.isdisjoint(each.key.split()[1:-1])]
    titled = [subject] if subject and subject.is_name else []
    known = KnownPhrases(parser, [*idioms(findings.sentences, usage), *hard, *listed, *titled])
    for each in findings.sentences:
        merge(each, [*known.find(each.doc), *spelled[each], *find_units(each), *names[each], *openings[each]])


def _drop_unmentioned_subject(findings: Findings) -> None:
    """A file's name, such as "notes", takes the place of a title and is not what the text is about."""
    subject = findings.subject
    if subject and all(each.key != subject.key for sentence in findings.sentences for each in sentence.all_entities):
        findings.subject = None
        for passage in findings.passages:
            passage.topics = [topic for topic in passage.topics if topic.key != subject.key]
