"""What a set of passages is about: its key entities, a name, and the sentences that sum it up."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from retrieval.index.communities import kinds_of_case, printed_on_forms
from retrieval.index.scope import Scope
from retrieval.records.documents import Passage
from retrieval.records.overview import CitedSentence
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.text.dates import any_of
from retrieval.text.forms import DOCUMENT, is_form
from retrieval.text.keys import entity_key, is_filler, without_qualifier
from retrieval.text.language import word_groups
from retrieval.text.sentences import sentences
from retrieval.text.words import fold, terms, tokens

OVERVIEW_WORDS = {name: frozenset(words) for name, *words in word_groups("overview_words")}

_KEY_ENTITIES = 8
_COMMON_WORD_WEIGHT = 0.45
_PASSAGES_COUNTED, _PASSAGES_READ = 40, 6
_SENTENCE_CHARACTERS = range(50, 330)
_LONGEST_NAME, _LONGEST_ACRONYM = 64, 6
# A heading names passages when most of what stands under it is theirs, and it stands over enough of them.
_LEAST_PRECISION, _LEAST_RECALL, _ENOUGH_RECALL = 0.5, 0.2, 0.45
_NUMBERING = re.compile(
    rf"^(?:(?i:{any_of(OVERVIEW_WORDS['division'])}) (?:\d+[A-Z]?|[IVXLC]+)\b"
    r"|\d{1,3}(?:\.\d+)*(?=[.:) ])|[IVX]+(?=\.))[\s.:)–—-]*"
)
_ARTICLES = ("the", "a", "an")


class Describer:
    """Describes any part of the scope by what sets it apart from the rest. Nothing outside the scope is read."""

    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._tables, self._stats = tables, tables.entities.stats()
        self._places = {id_: place for id_, place in tables.passages.placements().items() if id_ in scope}

    def entity_scores(self, passages: Collection[str]) -> dict[str, float]:
        """High for an entity that many of these passages mention, and few others."""
        scores = {}
        for id_, count in Counter(id_ for passage in passages for id_ in self._mentioned[passage]).items():
            stats, share = self._stats[id_], count / self._mention_counts[id_]
            weight = _COMMON_WORD_WEIGHT if stats.is_one_word and not stats.is_name else 1.0
            scores[id_] = weight * (count - 0.7) * share**0.7
        return scores

    def key_entities(self, passages: Collection[str]) -> list[EntityRow]:
        """As these passages describe them."""
        scores = self.entity_scores(passages)
        best = heapq.nsmallest(_KEY_ENTITIES, scores, key=lambda id_: (-scores[id_], id_))
        rows = self._tables.entities.get(best, passages)
        return [rows[id_] for id_ in best]

    def names(self, passages: Sequence[str], entities: Sequence[EntityRow]) -> Iterator[str]:
        """The best first: the documents' own fields, headings and titles where one fits, and else its key entities."""
        yield from self._kinds_of_case(passages)
        under = Counter(title for id_ in passages for title in self._titles[id_])
        recall = {title: count / len(passages) for title, count in under.items()}
        precision = {title: count / self._title_counts[title] for title, count in under.items()}
        fitting = [t for t in under if recall[t] >= _LEAST_RECALL and precision[t] >= _LEAST_PRECISION]
        fitting.sort(key=lambda title: (1 / recall[title] + 1 / precision[title], title))
        for first in fitting:
            rest = Counter(t for id_ in passages if first not in self._titles[id_] for t in self._titles[id_])
            second = next((t for t in fitting if rest[t] == under[t] and 2 * under[t] > under[first]), None)
            if second and len(first + second) <= _LONGEST_NAME:
                yield f"{first}; {second}"
            if recall[first] + (recall[second] if second else 0) >= _ENOUGH_RECALL:
                yield first
        apart: list[str] = []
        # What other themes speak of as much does not tell this one from them.
        own = [row for row in entities if row.passages >= _LEAST_PRECISION * self._mention_counts[row.id]]
        for entity in own if len(own) > 1 else entities:
            if all(set(terms(entity.name)).isdisjoint(terms(name)) for name in apart):
                apart.append(entity.name)
        for count in range(min(3, len(apart)), len(apart) + 1) if apart else ():
            names = apart[: count if count > 3 or len(", ".join(apart[:count])) <= _LONGEST_NAME else 2]
            listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            yield listed[0].upper() + listed[1:] if names[0].islower() else listed
        yield from (title for title, _ in under.most_common())
        yield self._tables.documents.all()[self._places[passages[0]].document_id].label

    def _kinds_of_case(self, passages: Sequence[str]) -> Iterator[str]:
        """For forms, the fields that all of them have and fewest others do, such as "Damage: Destroyed"."""
        own = [self._kinds.get(id_, []) for id_ in sorted({self._places[id_].document_id for id_ in passages})]
        shared = [kind for kind in own[0] if all(kind in each for each in own)] if len(own) > 1 else []
        everywhere = {kind: sum(kind in each for each in self._kinds.values()) for kind in shared}
        telling = (kind for kind in shared if everywhere[kind] <= max(len(own), len(self._kinds) / 2))
        yield from sorted(telling, key=everywhere.__getitem__)
        if len(own) > 1 and all(own):
            yield "Other cases"

    def summary(self, passages: Sequence[str], entities: Sequence[EntityRow], count: int) -> list[CitedSentence]:
        """Sentences rich in the words that mark these passages, each adding new ones. Give the most typical first."""
        table = self._tables.passages
        counted = table.terms(passages[:_PASSAGES_COUNTED]).values()
        held = Counter(term for fields in counted for term in set(fields.content) if not term.isdigit())
        weights = {term: (held[term] - 0.8) * idf for term, idf in table.idf(held).items()}
        defining = {entity.description: entity.description_passage_id for entity in entities[:3] if entity.defined}
        prose = [passage for passage in table.get(passages[:_PASSAGES_COUNTED]).values() if passage.table is None]
        read = {p.id: p for p in (*prose[:_PASSAGES_READ], *table.get(filter(None, defining.values())).values())}
        found = {text: passage for passage in read.values() for text in sentences(passage.content)}
        found = found or {text: p for p in table.get(passages[:1]).values() for text in sentences(p.content)}
        pool = {text: set(terms(text)) for text in list(filter(_is_a_statement, found)) or list(found)[:1]}
        worth = {
            text: (1.5 if text in defining else 1.0) * (0.5 if _leans_back(text) else 1.0) / math.sqrt(len(text) + 60)
            for text in pool
        }
        chosen: list[tuple[str, Passage]] = []
        while pool and len(chosen) < count:
            best = max(pool, key=lambda text: worth[text] * math.fsum(weights.get(term, 0.0) for term in pool[text]))
            chosen.append((best, found[best]))
            said = pool.pop(best)
            weights |= {term: weights[term] / 3 for term in said & weights.keys()}
            pool = {text: own for text, own in pool.items() if len(own & said) < 0.6 * len(own)}
        return [CitedSentence(text=text, citation=passage.citation) for text, passage in chosen]

    @cached_property
    def _mentioned(self) -> dict[str, list[str]]:
        """A form counts once for an entity, however many of its fields repeat it."""
        mentioned, counted = defaultdict(list), set()
        printed = printed_on_forms(self._tables, list(self._places)) if self._forms else set()
        for link in self._tables.mentions.in_passages(id_ for id_ in self._places if id_ not in printed):
            stats, document_id = self._stats[link.entity_id], self._places[link.passage_id].document_id
            unit = document_id if document_id in self._forms else link.passage_id
            if not stats.is_value and stats.type != DOCUMENT and (unit, link.entity_id) not in counted:
                counted.add((unit, link.entity_id))
                mentioned[link.passage_id].append(link.entity_id)
        # What most forms mention is the collection's matter, and no theme's.
        in_forms = Counter(entity for unit, entity in counted if unit in self._forms)
        most = max(2, len({unit for unit, _ in counted} & self._forms) / 2)
        for own in mentioned.values() if in_forms else ():
            own[:] = [entity for entity in own if in_forms[entity] <= most]
        return mentioned

    @cached_property
    def _forms(self) -> set[str]:
        forms = {id_ for id_, document in self._tables.documents.all().items() if is_form(document, document.passages)}
        return forms if len(forms) > 1 else set()

    @cached_property
    def _kinds(self) -> dict[str, list[str]]:
        in_view = self._forms.intersection(place.document_id for place in self._places.values())
        return {id_: kinds_of_case(self._tables.documents.all()[id_]) for id_ in in_view}

    @cached_property
    def _mention_counts(self) -> Counter[str]:
        return Counter(id_ for ids in self._mentioned.values() for id_ in ids)

    @cached_property
    def _titles(self) -> dict[str, list[str]]:
        """The title and headings that each passage stands under, without their numbering."""
        documents = self._tables.documents.all()
        paths = {
            place: (documents[place.document_id].title, *(() if place.document_id in self._forms else place.headings))
            for place in set(self._places.values())
        }
        bare = {text: _as_a_name(text) for path in paths.values() for text in path}
        # One spelling for headings that differ in case alone.
        spelled = {fold(text): text for text in sorted(bare.values()) if _names_a_subject(text)}
        titles = {
            place: list(dict.fromkeys(filter(None, (spelled.get(fold(bare[text])) for text in path))))
            for place, path in paths.items()
        }
        return {id_: titles[place] for id_, place in self._places.items()}

    @cached_property
    def _title_counts(self) -> Counter[str]:
        return Counter(title for titles in self._titles.values() for title in titles)


def without_numbering(heading: str) -> str:
    """Both "Chapter 12: Pricing" and "12.1 Pricing" give "Pricing"."""
    return _NUMBERING.sub("", heading).strip()


def _as_a_name(heading: str) -> str:
    """ "Balance sheets" for "2. BALANCE SHEETS (Unaudited)"."""
    name = without_qualifier(without_numbering(heading))
    return name.capitalize() if name.isupper() and len(name) > _LONGEST_ACRONYM else name


def _names_a_subject(heading: str) -> bool:
    """Unlike "Summary", or a note in brackets such as "(In millions)"."""
    return not is_filler(entity_key(heading)) and not (heading.startswith("(") and heading.endswith(")"))


def _is_a_statement(text: str) -> bool:
    """A whole sentence of prose: no question, list item, caption or row of figures."""
    is_whole = text.rstrip('"”’)').endswith((".", "!", "。")) and not text[0].islower() and not text[0].isdigit()
    return len(text) in _SENTENCE_CHARACTERS and is_whole and sum(map(str.isalpha, text)) > 0.7 * len(text)


def _leans_back(text: str) -> bool:
    """Whether it opens with a word such as "This" or "But", and so needs the sentence before it."""
    first = next(tokens(text), None)
    return first is not None and first.is_stop_word and text[first.start : first.end].lower() not in _ARTICLES
