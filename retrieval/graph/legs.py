"""The reader's spans in one passage, checked against the question and against the graph's relations."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retrieval.graph.weighted import WeightedGraph
from retrieval.index.names import places_of
from retrieval.providers.reader import AnswerSpan
from retrieval.question.figures import may_answer
from retrieval.question.question import Question
from retrieval.question.wording import AnswerKind, answer_kind, asked_relation, content_words, items_asked_for
from retrieval.records.documents import Passage
from retrieval.records.extraction import CONCEPT, VALUE_TYPES
from retrieval.records.graph import Reading
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.dates import find_dates
from retrieval.text.genders import gender_in, gender_of_subject, gender_of_word
from retrieval.text.numbers import find_amounts
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import terms

_WORDING_TO_OVERRULE = 0.5
# All in logits. The reader's margin must be this much to give an answer, and this much to read no further.
_LEAST_MARGIN = 0.0
SURE_MARGIN = 6.0
# The same, with the passage's relevance added.
_LEAST_SCORE = -3.0
# How far below the least margin an answer may fall, for each logit of the cross-encoder and in all.
_TRUST, _MOST_OVERRULED = 5.0, 11.0
# What the margin gains from a relation that says the same, and loses to one that says something else, or to a
# sentence with no word for what was asked.
_CONFIRMED = 8.0
_CONTRADICTED = 20.0
_UNSUPPORTED = 8.0
# For a relative in a sentence that has a word for one. It is lost instead where a relation names somebody else.
_SUPPORTED = 4.0
_JUST_A_NAME = 2.0
# The share of an answer's words that an entity must be, to be what the answer names.
_MOSTLY = 0.6
_EDGES = " \n.,;:()[]\"“”'"
_ASIDE = re.compile(r" ?\(|;")
_BEFORE_A_NAME = re.compile(r"(?:[a-z-]+ ){1,4}(?=[^\W\d_a-z])")
# How a report speaks of its own subject, which is what the question names.
_ITSELF = re.compile(r"(?:[Tt]he )?Company\b(?!’s|'s)|[Ww]e\b")
_OWNING = re.compile(r"\b(?:his|her|its|their|my|our|we|company|ha[sd])\b", re.I)
_BETWEEN_ITEMS = re.compile(r"[,;] (?:and |or )?| and | or ")
_NOUN_BEFORE = re.compile(r"(\w+),? $")
_MAKERS = frozenset(terms("performer singer artist author"))
_NOT_DONE = re.compile(
    r"(?:\b(?:[wc]ould have|might have|never|(?:failed|refused|declined) to|not)|n['’]t)(?: been| be)? (\w+)", re.I
)
_GOES_ON = re.compile(r",| (?:of|in|near|on|at|\()")

type Places = dict[str, list[tuple[int, int]]]


class Leg(NamedTuple):
    """One step, as read."""

    reading: Reading
    # The entity that the step starts from, if it has one, and those that its answer names.
    start: str
    ends: tuple[str, ...]
    margin: float
    score: float

    @property
    def is_sure(self) -> bool:
        return min(self.margin, self.score) >= SURE_MARGIN


def label_of(passage: Passage) -> str:
    return (passage.original_document, *passage.headings)[-1]


class PassageReading:
    """Turns the reader's spans in one passage into legs."""

    def __init__(self, graph: WeightedGraph, step: Question, passage: Passage) -> None:
        self._graph, self._step, self._passage = graph, step, passage
        self._kind, tables = answer_kind(step.text), step.search.tables
        # Past the filters, so that words which name a left-out entity are known to.
        _, mentions = graph.adjacency.around(step.search, (), [graph.adjacency.numbers[passage.id]])
        self._entities = tables.entities.get(graph.adjacency.named(mentions["there"]), step.search.scope.passages)
        about = graph.adjacency.named(mentions["there"][mentions["about"]])
        titled = [id_ for id_ in about if id_ in self._entities and step.title_likeness(self._entities[id_].name)]
        within = (s for s in step.spans if any(t.start <= s.start and s.end <= t.end for t in step.subjects))
        spans = (*step.subjects, *within, *step.in_words_of(passage).subjects)
        named = [span.entity_id for span in spans if span.entity_id in self._entities]
        # A report speaks for its subject throughout.
        subject = set(terms(tables.documents.all()[passage.document_id].subject))
        named += [span.entity_id for span in step.subjects if span.is_name and subject.issuperset(terms(span.text))]
        self._starts = list(filter(graph.allows, dict.fromkeys([*titled, *named])))
        self._asked = asked_relation(step.without_names)
        self._gender = gender_in(step.without_names) if self._asked and self._kind == "person" else None
        own = self._starts[:1] if step.proper_names else ()
        self._relations = [
            (row.target if row.source in own else row.source, self._fit(row, row.source in own), row)
            for row in tables.relations.in_passages([passage.id])
            if row.directed and (row.source in own or row.target in own)
        ]
        self._genders = self._told_genders() if self._gender else {}

    def legs(self, spans: Sequence[AnswerSpan], relevance: float) -> list[Leg]:
        usual = least = max(_LEAST_MARGIN, _LEAST_SCORE - relevance)
        if relevance > 0 and not (self._asked or self._step.title_likeness(label_of(self._passage))):
            # The reader was trained to refuse whatever is reworded, so a sure cross-encoder may overrule it.
            least -= min(_TRUST * relevance, _MOST_OVERRULED)
        likely = [span for span in spans if span.margin + _CONFIRMED >= usual or span.margin >= least]
        found = [
            (leg, span)
            for span in dict.fromkeys(map(self._trimmed, [*likely, *self._stated_spans()]))
            if (leg := self._leg(span)) and leg.margin >= least
            if leg.margin >= usual or self._step.wording_in(leg.reading.sentence) >= _WORDING_TO_OVERRULE
        ]
        legs, taken = [], list[AnswerSpan]()
        for leg, span in sorted(found, key=lambda each: self._promise(each[0]), reverse=True):
            if not any(span.start < other.end and other.start < span.end for other in taken):
                taken.append(span)
                legs.append(leg._replace(score=leg.margin + relevance))
        return [leg for leg in legs if all(map(self._graph.allows, leg.ends))]

    def _told_genders(self) -> dict[str, str | None]:
        """Of each entity, by its title, the noun before it, or the pronouns of the passage that is about it."""
        content, places = self._passage.content, self._places(self._passage.content)
        rows = {id_: row for id_, row in self._entities.items() if places[id_] and row.type != CONCEPT}
        described = self._step.search.tables.passages.get(
            row.description_passage_id for row in rows.values() if row.defined and row.description_passage_id
        )
        genders = {}
        for id_, row in rows.items():
            before = _NOUN_BEFORE.search(content, 0, places[id_][0][0])
            own = described.get(row.description_passage_id or "")
            is_about_it = own is not None and bool(places_of(label_of(own), [row.name]))
            genders[id_] = (
                gender_in(row.name)
                or (before and gender_of_word(before[1]))
                or (gender_of_subject(own.content) if own and is_about_it else None)
            )
        parents = {id_ for id_, fit, row in self._relations if fit > 0 and id_ in rows}
        if len(parents) == 2 and self._asked and "parent" in self._asked.words:
            # "The son of A and B" names the father first, unless something says otherwise.
            first, second = sorted(parents, key=places.__getitem__)
            is_reversed = genders[first] == "female" or genders[second] == "male"
            genders[first] = genders[first] or ("female" if is_reversed else "male")
            genders[second] = genders[second] or ("male" if is_reversed else "female")
        return genders

    def _promise(self, leg: Leg) -> float:
        """Of spans that overlap and are about as likely, the one that is just a person's name is best."""
        names = (row.name for row in self._entities.values() if row.type != CONCEPT)
        return leg.margin + _JUST_A_NAME * (self._kind == "person" and leg.reading.answer in names)

    def _fit(self, row: RelationRow, is_from_start: bool) -> int:
        """1 if the relation is what the step asks for, -1 if it is a rival to that, and else 0."""
        if self._asked:
            return self._asked.fit(row.type, is_from_start)
        # A "director" is whom a thing "was directed by".
        agents = [word[:-2] for word in self._step.without_names.split() if re.fullmatch(r"\w{4,}[eo]r", word)]
        # "A song by" may be said of whoever sang it or wrote it, so it counts for the first only.
        is_credit = row.type == "made by" and row.phrase.startswith(("is a", "was a"))
        fits = any(a in row.phrase for a in agents) or (is_credit and not _MAKERS.isdisjoint(self._step.rarity))
        return int(fits and row.phrase.endswith(" by") == is_from_start)

    def _stated_spans(self) -> Iterator[AnswerSpan]:
        """What the relations answer, in case the reader missed it. Alone, they cannot tell a son from a daughter."""
        for other, fit, row in self._relations:
            at = self._passage.content.find(row.sentence)
            is_told = not row.type.endswith(" of") or self._gender in (None, self._genders.get(other))
            if fit > 0 and at >= 0 and other in self._entities and is_told:
                for start, end in self._places(row.sentence)[other][:1]:
                    yield AnswerSpan(at + start, at + end, SURE_MARGIN - _CONFIRMED)

    def _trimmed(self, span: AnswerSpan) -> AnswerSpan:
        """To whole words, without an aside in brackets, and without the "actress" before a person's name."""
        content, start, end = self._passage.content, span.start, span.end
        while start > 0 and content[start - 1].isalnum() and content[start].isalnum():
            start -= 1
        while end < len(content) and content[end].isalnum() and content[end - 1].isalnum():
            end += 1
        start += len(content[start:end]) - len(content[start:end].lstrip(_EDGES))
        if self._step.proper_names and (aside := _ASIDE.search(content, start, end)):
            end = aside.start()
        if lead := _BEFORE_A_NAME.match(content, start, end):
            people = (row for row in self._entities.values() if row.type == "person")
            if any(content.startswith(row.name, lead.end()) and len(row.name.split()) > 1 for row in people):
                start = lead.end()
        return AnswerSpan(start, start + len(content[start:end].rstrip(_EDGES)), span.margin)

    def _leg(self, span: AnswerSpan) -> Leg | None:
        step, content = self._step, self._passage.content
        words, sentences = content[span.start : span.end], sentence_spans(content)
        said = set(terms(" ".join(content_words(words.lower() if " " in words else words))))
        # "Who is the chief financial officer?" is not answered by another title.
        role = said.intersection(terms(" ".join(filter(str.islower, step.text.split()))))
        is_echo = step.rarity.keys() >= said or (self._kind == "person" and 2 * len(role) > len(said))
        if is_echo or _ITSELF.match(words) or not _is_of_kind(words, self._kind):
            return None
        first = max((start for start, _ in sentences if start <= span.start), default=0)
        last = min((end for _, end in sentences if end >= span.end), default=len(content))
        sentence, start, end = content[first:last], span.start - first, span.end - first
        # A line in capitals is a heading, and states nothing.
        is_one_statement = len(sentence_spans(words)) == 1 and not sentence.isupper()
        is_whole = _has_all_items(step, sentence, words)
        if not (is_one_statement and is_whole and may_answer(step, self._passage, sentence, words)):
            return None
        # "Canadian" does not name a "Canadian-born actor".
        places = {
            id_: [(a, b) for a, b in spans if b <= end or self._entities[id_].type != CONCEPT]
            for id_, spans in self._places(sentence).items()
        }
        ends = _entities_at(places, start, end, sentence)
        types = {self._entities[id_].type for id_ in ends[:1]}
        is_common = words[0].islower() if self._kind == "person" else words.islower()
        lacks_a_name = self._kind in ("place", "person") and self._asked and step.proper_names and is_common
        if lacks_a_name or (self._kind in ("place", "person") and types.intersection(VALUE_TYPES)):
            return None
        answer, citation = " ".join(words.split()), self._passage.citation
        reading = Reading(question=step.text, answer=answer, sentence=sentence, start=start, end=end, citation=citation)
        margin = span.margin + self._evidence(ends, sentence)
        margin -= _UNSUPPORTED * ({self._kind, *types} == {"place", "person"})
        return Leg(reading, next((id_ for id_ in self._starts if id_ not in ends), ""), ends, margin, margin)

    def _evidence(self, ends: Sequence[str], sentence: str) -> float:
        fits = {fit for other, fit, _ in self._relations if other in ends}
        genders = {self._genders.get(id_) for id_ in ends} - {None}
        if genders - {self._gender} or _did_not_happen(self._step, sentence):
            return -_CONTRADICTED
        if ends and {other for other, fit, _ in self._relations if fit > 0}.issuperset(ends):
            return _CONFIRMED
        if -1 in fits or (self._step.proper_names and self._starts[:1] == list(ends[:1]) != []):
            return -_CONTRADICTED
        if self._asked and self._asked.is_missing_from(sentence):
            return -_UNSUPPORTED
        if not self._asked and self._lacks_its_owner(sentence):
            return -_CONTRADICTED
        if not self._asked or self._kind != "person":
            return 0.0
        stated = (other for other, fit, _ in self._relations if fit > 0)
        if any(self._genders.get(other) in (None, self._gender) for other in stated):
            return -_SUPPORTED
        return _SUPPORTED

    def _lacks_its_owner(self, sentence: str) -> bool:
        """Asked for "Anna's cat", the reader takes any cat in a passage that has Anna."""
        step = self._step
        owners = [step.text[a:b] for a, b in step.name_places if step.text.startswith(("'s ", "’s "), b)]
        if not owners or step.title_likeness(label_of(self._passage)) or _OWNING.search(sentence):
            return False
        return set(terms(" ".join(owners))).isdisjoint(terms(sentence))

    def _places(self, sentence: str) -> Places:
        return {id_: places_of(sentence, (row.name, *row.aliases)) for id_, row in self._entities.items()}


def _did_not_happen(step: Question, sentence: str) -> bool:
    """Asked what Acme bought, the reader takes what it "would have bought" or "never bought"."""
    if _NOT_DONE.search(step.text) or "would" in step.text:
        return False
    undone = set(terms(" ".join(_NOT_DONE.findall(sentence)))) - set(terms(_NOT_DONE.sub(" ", sentence)))
    return not undone.isdisjoint(terms(step.without_names))


def _has_all_items(step: Question, sentence: str, words: str) -> bool:
    """ "What are the three stages?" wants a list of three, from a sentence that counts three."""
    if (count := items_asked_for(step.text)) == 1:
        return True
    # "The 3Cs" counts the Cs, and nothing else.
    is_glued = not step.rarity.keys().isdisjoint(terms(" ".join(re.findall(rf"\b{count}([^\W\d]+)", sentence))))
    is_counted = is_glued or any(amount.value == count for amount in find_amounts(sentence))
    return is_counted and len(_BETWEEN_ITEMS.split(words)) >= count


def _is_of_kind(words: str, kind: AnswerKind | None) -> bool:
    if kind == "amount":
        return bool(find_amounts(words) or re.search(r"\d", words))
    is_dated = bool(find_dates(words) or re.search(r"\d{3}", words))
    return not (is_dated and kind in ("place", "person"))


def _entities_at(places: Places, start: int, end: int, sentence: str) -> tuple[str, ...]:
    """The entity that the words name; or each of a list's; or none, if they are mostly other words."""
    found = {span: id_ for id_, spans in sorted(places.items()) for span in spans if span[0] < end and start < span[1]}
    if (start, end) in found and not any(a == start and b > end for a, b in found):
        return (found[start, end],)
    # "Uganda" does not name the Eastern Region of Uganda, though "Ernest I" does name Ernest I, Prince of Anhalt.
    found = {(a, b): id_ for (a, b), id_ in found.items() if len(sentence[a:start].split()) < 2}
    outermost = [s for s in sorted(found) if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in found)]
    shares = {(a, b): (min(end, b) - max(start, a)) / (end - start) for a, b in outermost}
    if most := [span for span in outermost if shares[span] >= _MOSTLY]:
        return (found[most[0]],)
    if len(outermost) > 1 and 2 * sum(shares.values()) > 1 and re.search(r"\b(?:and|or)\b", sentence[start:end]):
        return tuple(dict.fromkeys(found[span] for span in outermost))
    # "Peekskill, New York" names Peekskill, while "Kari's stepmother" does not name Kari.
    opening = [(a, b) for a, b in outermost if a <= start and (b >= end or _GOES_ON.match(sentence, b))]
    return tuple(found[span] for span in opening[:1])
