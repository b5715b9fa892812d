"""All judgments, gathered by what they judge now, and the rule that makes one grade of several."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from retrieval.judging.items import locate
from retrieval.records.evaluation import Qrels
from retrieval.records.grading import Case, ItemLocation
from retrieval.records.judging import RELEVANT, Judgment, Ranked, judge_key
from retrieval.stores.tables import Tables


@dataclass
class Ledger:
    cases: list[Case]
    _known_qrels: dict[tuple[Ranked, bool, frozenset[str]], Qrels] = field(default_factory=dict)
    _derived: dict[Hashable, Any] = field(default_factory=dict)

    def derived[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Worked out once, since a ledger never changes."""
        if key not in self._derived:
            self._derived[key] = compute()
        return cast(T, self._derived[key])

    @cached_property
    def stale(self) -> list[Case]:
        return [case for case in self.cases if case.place.is_stale]

    @cached_property
    def judges(self) -> list[str]:
        return sorted({judgment.judge for case in self.cases for judgment in case.judgments})

    @cached_property
    def binary_judges(self) -> set[str]:
        """Those whose 1 means "relevant": a test collection grades whole documents, and many only with 0 and 1."""
        judgments = [(judgment, case.place) for case in self.cases for judgment in case.judgments]
        of_documents = {j.judge for j, place in judgments if place.is_whole and j.item_id != place.target}
        return of_documents - {judgment.judge for judgment, _ in judgments if (judgment.grade or 0) >= RELEVANT}

    def on_one_scale(self) -> "Ledger":
        """With the 1 of a binary judge as the least grade that is relevant."""

        def lifted(judgment: Judgment) -> Judgment:
            is_yes = judgment.grade == 1 and judgment.judge in self.binary_judges
            return judgment._replace(grade=RELEVANT) if is_yes else judgment

        def ledger() -> Ledger:
            return Ledger([case._replace(judgments=list(map(lifted, case.judgments))) for case in self.cases])

        return self.derived("on one scale", ledger) if self.binary_judges else self

    def qrels(self, ranked: Ranked, with_model: bool = False, stale_too: Collection[str] = ()) -> Qrels:
        """A document takes the best of its own grade and its passages'. `stale_too` are ids of stale items to keep."""
        key = (ranked, with_model, frozenset(stale_too))
        if key not in self._known_qrels:
            self._known_qrels[key] = _qrels(list(self._graded(ranked, with_model)), key[2])
        return self._known_qrels[key]

    def of_judge(self, judge: str) -> "Ledger":
        key = judge_key(judge)
        own = (c._replace(judgments=[j for j in c.judgments if judge_key(j.judge) == key]) for c in self.cases)
        return Ledger([case for case in own if case.judgments])

    def replacing(self, question_ids: set[str], cases: list[Case]) -> "Ledger":
        """With new cases for these questions. The qrels of the others are carried over."""
        ledger, new = Ledger([*(c for c in self.cases if c.question_id not in question_ids), *cases]), Ledger(cases)
        for key, old in list(self._known_qrels.items()):
            kept, added = {id_: g for id_, g in old.grades.items() if id_ not in question_ids}, new.qrels(*key)
            ledger._known_qrels[key] = Qrels(kept | added.grades, (old.by_document - question_ids) | added.by_document)
        return ledger

    def _graded(self, ranked: Ranked, with_model: bool) -> Iterator[tuple[str, ItemLocation, int]]:
        for case in self.cases:
            if case.place.ranked == ranked and (grade := case.grade(with_model)) is not None:
                yield case.question_id, case.place, grade


def read_ledger(tables: Tables) -> Ledger:
    """Read once in a revision of the library; after that, only the questions whose judgments have changed."""
    memory, version = tables.cache.get("ledger", dict[str, tuple[int, Ledger | None]]), tables.judgments.version
    held_version, ledger = memory.get("latest", (0, None))
    if ledger is None or (changed := tables.judgments.changed_since(held_version)) is None:
        ledger = Ledger(gather(tables, tables.judgments.all()))
    elif changed:
        judgments = [judgment for id_ in changed for judgment in tables.judgments.of_question(id_)]
        ledger = ledger.replacing(changed, gather(tables, judgments))
    memory["latest"] = (version, ledger)
    return ledger


def gather(tables: Tables, judgments: Sequence[Judgment]) -> list[Case]:
    places = locate(tables, {judgment.item_id for judgment in judgments})
    cases: dict[tuple[str, str], Case] = {}
    for judgment in judgments:
        place = places[judgment.item_id]
        key = (judgment.question_id, place.target)
        if (case := cases.get(key)) is None:
            cases[key] = Case(judgment.question_id, place, [judgment])
        elif (earlier := case.of(judgment.judge, judgment.role)) is None:
            case.judgments.append(judgment)
        # What a judge said of this very passage beats what they said of the same words in a removed document.
        elif (place.is_copy, earlier.made) < (places[earlier.item_id].is_copy, judgment.made):
            case.judgments[case.judgments.index(earlier)] = judgment
    return list(cases.values())


def _qrels(graded: Sequence[tuple[str, ItemLocation, int]], stale_too: frozenset[str]) -> Qrels:
    by_document = frozenset(
        question_id
        for question_id, place, _ in graded
        if place.kind == "document" and not place.external_id and not place.is_stale
    )
    qrels = Qrels({}, by_document)
    for question_id, place, grade in graded:
        label = qrels.label(question_id, place.target, place.document_id, place.external_id)
        # However it is split now, the document still has the text that was judged.
        counts_for_document = place.state == "split differently" and label != place.target
        if place.state == "current" or counts_for_document or place.target in stale_too:
            grades = qrels.grades.setdefault(question_id, {})
            grades[label] = max(grade, grades.get(label, grade))
    return qrels
