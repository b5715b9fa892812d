"""A term that a passage is about is a kind of its head: "penetration pricing" is a kind of "pricing".

Books seldom say so in words, yet without the link a general term is cut off from all that is said of its kinds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from retrieval.ingest.extraction.reading import Reading, ReadPassage
from retrieval.ingest.extraction.relations import is_informative
from retrieval.ingest.extraction.spans import LIKELY
from retrieval.ingest.extraction.vocabulary import Entry
from retrieval.records.extraction import ExtractedRelation
from retrieval.text.stopwords import FUNCTION_WORDS

KIND_OF = "kind of"
# A head with fewer kinds is more often part of an idiom, as "chain" is in "supply chain".
_FEWEST_KINDS = 3


def find_heads(reading: Reading, vocabulary: Mapping[str, Entry]) -> dict[str, str]:
    """The key of its head, for each term that has a heading or a definition."""
    subjects = {key for passage in reading.passages for key in _subjects(passage)}
    concepts = {key for key, entry in vocabulary.items() if entry.type == "concept" and entry.salience}
    kinds = defaultdict(list)
    for key in subjects & concepts:
        words = key.split()
        endings = (" ".join(words[start:]) for start in range(1, len(words)))
        if FUNCTION_WORDS.isdisjoint(words[1:]) and (head := next((e for e in endings if e in concepts), None)):
            kinds[head].append(key)
    return {key: head for head, keys in kinds.items() if len(keys) >= _FEWEST_KINDS for key in keys}


def kind_relations(passage: ReadPassage, heads: Mapping[str, str]) -> Iterator[ExtractedRelation]:
    """With the term's definition as evidence, or else the first sentence that uses it."""
    for key in filter(heads.__contains__, _subjects(passage)):
        using = [s for s in passage.sentences if any(span.key == key for span in s.spans) and is_informative(s)]
        defining = [sentence for sentence in using if any(term.key == key for term in sentence.defined)]
        if using:
            evidence = (defining or using)[0].text
            yield ExtractedRelation(
                source=key, target=heads[key], type=KIND_OF, directed=True, evidence=evidence, confidence=LIKELY
            )


def _subjects(passage: ReadPassage) -> list[str]:
    defined = (term for sentence in passage.sentences for term in sentence.defined)
    return list(dict.fromkeys(span.key for span in (*passage.topics, *defined)))
