"""Giving, reading and withdrawing judgments. Each is on disk when its call returns."""

from collections.abc import Collection, Iterable

from retrieval.errors import InputError
from retrieval.judging.items import as_item, hop_keys, load_items
from retrieval.judging.ledger import Case, Ledger, question_cases, read_ledger
from retrieval.judging.places import locate, successors
from retrieval.judging.questions import checked_name
from retrieval.records.base import valid_text
from retrieval.records.documents import Passage
from retrieval.records.graph import Fact
from retrieval.records.judging import GRADES, Item, Judgment, Question, Role, Status, now
from retrieval.stores.catalog import Catalog

Shown = Passage | Fact | Item


class Grades:
    """Writes wait for no indexing job and empty no cache, because no search can see them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def give(
        self,
        question: Question,
        shown: Shown,
        judge: str,
        verdict: int | Status,
        *,
        note: str = "",
        wrong_hops: Collection[int] = (),
        role: Role = "person",
    ) -> None:
        """`verdict` is a grade, "skipped" or "cannot judge". `wrong_hops` count from 0, in the order shown."""
        if verdict not in (*GRADES, "skipped", "cannot judge"):
            raise InputError(f"A grade is 0, 1, 2 or 3, not {verdict!r}.")
        item, judge = as_item(shown), checked_name(judge, "judge")
        status: Status = "graded" if isinstance(verdict, int) else verdict
        grade = verdict if isinstance(verdict, int) else None
        wrong = " ".join(key for position, key in enumerate(hop_keys(item)) if position in wrong_hops)
        judgment = Judgment(question.id, item.id, role, judge, status, grade, now(), valid_text(note).strip(), wrong)
        with self._catalog.writing() as tables:
            if tables.questions.get(question.id) is None:
                tables.questions.put([question])
            tables.items.put([item])
            tables.judgments.put([judgment])

    def withdraw(self, question: Question, shown: Shown, judge: str, role: Role = "person") -> None:
        """Also what this judge said of the same text before it moved, which would otherwise show again."""
        item_id, judge = as_item(shown).id, checked_name(judge, "judge")
        with self._catalog.reading() as tables:
            own = [j for j in tables.judgments.of_question(question.id) if (j.judge, j.role) == (judge, role)]
            places = locate(tables, [item_id, *(judgment.item_id for judgment in own)])
        target = places[item_id].target if item_id in places else item_id
        with self._catalog.writing() as tables:
            tables.judgments.delete(j[:4] for j in own if places[j.item_id].target == target)

    def case(self, question: Question, shown: Shown) -> Case | None:
        with self._catalog.reading() as tables:
            return question_cases(tables, question.id).get(as_item(shown).id)

    def ledger(self) -> Ledger:
        with self._catalog.reading() as tables:
            return read_ledger(tables)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        with self._catalog.reading() as tables:
            return load_items(tables, list(ids))

    def successors(self, item: Item) -> list[Item]:
        with self._catalog.reading() as tables:
            return list(map(as_item, successors(tables, item)))

    def delete(self, cases: Iterable[Case]) -> None:
        """Every judgment of these, and the copy of any text that nothing else needs."""
        doomed = {(case.question_id, case.place.target) for case in cases}
        with self._catalog.reading() as tables:
            judgments = tables.judgments.all()
            places = locate(tables, {judgment.item_id for judgment in judgments})
        with self._catalog.writing() as tables:
            tables.judgments.delete(j[:4] for j in judgments if (j.question_id, places[j.item_id].target) in doomed)
            tables.items.drop_unused()

    def delete_judge(self, judge: str, role: Role) -> None:
        with self._catalog.writing() as tables:
            tables.judgments.delete(j[:4] for j in tables.judgments.all() if (j.judge, j.role) == (judge, role))
            tables.items.drop_unused()
