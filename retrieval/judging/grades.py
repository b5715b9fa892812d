"""Questions in their named sets, and the judgments given for them."""

from collections.abc import Collection, Iterable

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.judging.items import Shown, as_item, load_items, locate, successors
from retrieval.judging.ledger import Ledger, gather, read_ledger
from retrieval.records.base import one_line, stable_id, valid_text
from retrieval.records.grading import Case
from retrieval.records.judging import GRADES, Item, JudgedQuestion, JudgeRole, Judgment, JudgmentStatus, now
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables


class Questions:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def sets(self) -> list[str]:
        with self._catalog.snapshot() as tables:
            return list(tables.questions.sets())

    def all(self, set_name: str | None = None) -> dict[str, JudgedQuestion]:
        with self._catalog.snapshot() as tables:
            return questions_in(tables, set_name)

    def named(self, text: str) -> JudgedQuestion:
        """The question with this text, which is stored only when something is judged for it."""
        with self._catalog.snapshot() as tables:
            return question_named(tables, text)

    def set_need(self, question: JudgedQuestion, need: str) -> None:
        with self._catalog.writing() as tables:
            tables.questions.put([question._replace(need=valid_text(need).strip())])

    def remove(self, set_name: str, ids: Iterable[str]) -> None:
        """From the set only: their judgments stay."""
        with self._catalog.writing() as tables:
            tables.questions.leave_set(set_name, list(ids))

    def reword(self, question: JudgedQuestion, text: str) -> None:
        """It keeps its id, its sets and its judgments."""
        text = checked_query(text)
        with self._catalog.writing() as tables:
            if (other := tables.questions.with_text(text)) and other.id != question.id:
                raise InputError(f"“{other.text}” is already a question. Delete one of the two, or word it otherwise.")
            tables.questions.reword(question.id, text)

    def delete(self, ids: Iterable[str]) -> None:
        """With their judgments, and their results in saved runs."""
        ids = list(ids)
        with self._catalog.writing() as tables:
            tables.judgments.delete(judgment[:4] for id_ in ids for judgment in tables.judgments.of_question(id_))
            tables.questions.delete(ids)
            tables.items.drop_unused()
            # Saved runs are cached by the revision.
            tables.meta.touch()

    def rename_set(self, name: str, new_name: str) -> None:
        new_name = checked_name(new_name, "question set")
        with self._catalog.writing() as tables:
            if new_name != name and new_name in tables.questions.sets():
                raise InputError(f"There is already a question set called “{new_name}”. Choose another name.")
            tables.questions.rename_set(name, new_name)


class Grades:
    """Writes wait for no indexing job and empty no cache, because no search can see them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def give(
        self,
        question: JudgedQuestion,
        shown: Shown,
        judge: str,
        verdict: int | JudgmentStatus,
        *,
        note: str = "",
        wrong_hops: Collection[int] = (),
        role: JudgeRole = "person",
        made: str | None = None,
        seen: str | None = None,
    ) -> bool:
        """`verdict` is a grade, "skipped" or "cannot judge". `wrong_hops` count from 0, in the order shown.

        `seen` is the time of the judge's own judgment as their screen last knew it, or "" for none. If they have
        given another since, that one stays, and the result is False.
        """
        if verdict not in (*GRADES, "skipped", "cannot judge"):
            raise InputError(f"A grade is 0, 1, 2 or 3, not {verdict!r}.")
        item, judge = as_item(shown), checked_name(judge, "judge")
        status: JudgmentStatus = "graded" if isinstance(verdict, int) else verdict
        grade = verdict if isinstance(verdict, int) else None
        note, wrong = valid_text(note).strip(), item.wrong_keys(wrong_hops)
        with self._catalog.writing() as tables:
            judge = tables.judgments.spelling(judge)
            held = tables.judgments.get(question.id, item.id, role, judge)
            if seen is not None and held and not held.is_blank and held.made != seen:
                return held.made == made
            if tables.questions.get(question.id) is None:
                tables.questions.put([question])
            tables.items.put([item])
            tables.judgments.put(
                [Judgment(question.id, item.id, role, judge, status, grade, made or now(), note, wrong)]
            )
        return True

    def withdraw(
        self, question: JudgedQuestion, shown: Shown, judge: str, role: JudgeRole = "person", seen: str | None = None
    ) -> bool:
        """Also what this judge said of the same text before it moved, which would otherwise show again.

        `seen` and the result are as in `give`.
        """
        item_id, judge = as_item(shown).id, checked_name(judge, "judge")
        with self._catalog.snapshot() as tables:
            own = [j for j in tables.judgments.of_question(question.id) if j.is_by(judge, role)]
            places = locate(tables, [item_id, *(judgment.item_id for judgment in own)])
        target = places[item_id].target if item_id in places else item_id
        with self._catalog.writing() as tables:
            held = tables.judgments.get(question.id, item_id, role, tables.judgments.spelling(judge))
            if seen is not None and held and held.made != seen:
                return False
            tables.judgments.delete(j[:4] for j in own if places[j.item_id].target == target)
        return True

    def cases(self, question: JudgedQuestion) -> dict[str, Case]:
        """By the id of the passage, document or fact that has the judged text now."""
        with self._catalog.snapshot() as tables:
            judgments = tables.judgments.of_question(question.id)
            return {case.place.target: case for case in gather(tables, judgments)}

    def case(self, question: JudgedQuestion, shown: Shown) -> Case | None:
        return self.cases(question).get(as_item(shown).id)

    def ledger(self) -> Ledger:
        with self._catalog.snapshot() as tables:
            return read_ledger(tables)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        with self._catalog.snapshot() as tables:
            return load_items(tables, list(ids))

    def successors(self, item: Item) -> list[Item]:
        with self._catalog.snapshot() as tables:
            return list(map(as_item, successors(tables, item)))

    def delete(self, cases: Iterable[Case]) -> None:
        """Every judgment of these, and the copy of any text that nothing else needs."""
        doomed = {(case.question_id, case.place.target) for case in cases}
        with self._catalog.snapshot() as tables:
            judgments = tables.judgments.all()
            places = locate(tables, {judgment.item_id for judgment in judgments})
        with self._catalog.writing() as tables:
            tables.judgments.delete(j[:4] for j in judgments if (j.question_id, places[j.item_id].target) in doomed)
            tables.items.drop_unused()

    def delete_judge(self, judge: str, role: JudgeRole) -> None:
        with self._catalog.writing() as tables:
            tables.judgments.delete(j[:4] for j in tables.judgments.all() if j.is_by(judge, role))
            tables.items.drop_unused()


def questions_in(tables: Tables, set_name: str | None) -> dict[str, JudgedQuestion]:
    """By id: those of one set, or every question that the library knows."""
    if set_name is None:
        return tables.questions.all()
    if found := tables.questions.in_set(set_name):
        return found
    names = ", ".join(tables.questions.sets()) or "none"
    raise InputError(f"There is no question set called {set_name!r} (sets: {names}).")


def question_named(tables: Tables, text: str) -> JudgedQuestion:
    text = checked_query(text)
    if known := tables.questions.with_text(text):
        return known
    id_ = f"q{stable_id(text.casefold())}"
    # A question that was reworded keeps the id of its first words.
    while tables.questions.get(id_):
        id_ = f"q{stable_id(id_)}"
    return JudgedQuestion(id_, text)


def checked_name(name: str, of_what: str) -> str:
    if not (name := one_line(name)):
        raise InputError(f"Give the {of_what} a name.")
    return name
