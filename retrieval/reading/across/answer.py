"""Questions across documents. Code lists, counts, ranks and averages what each document's fields or text say."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.index.scope import within_documents
from retrieval.question.question import Question, understand
from retrieval.reading.across.conditions import Condition
from retrieval.reading.across.matches import Said, cell_of, said_by, said_in
from retrieval.reading.across.plan import Plan, planner_for
from retrieval.reading.across.sources import Source
from retrieval.reading.outcome import Outcome, Read
from retrieval.records.graph import Tally
from retrieval.records.workload import MOST_DOCUMENTS_UNASKED, Workload
from retrieval.text.keys import singular
from retrieval.text.numbers import CURRENCIES
from retrieval.text.values import plain_value

_MOST_NAMED = 12

type Rows = dict[str, Said]


def answer_across(search: SearchContext, question: Question, read: Read, *, go_ahead: bool = False) -> Outcome | None:
    """None unless the question is about several documents. `read` answers one question within one document."""
    planner = planner_for(search, question.text)
    plan = planner.plan() if planner else None
    return _Working(search, question.text, plan, read, go_ahead).outcome() if plan else None


def asks_across(search: SearchContext, question: Question) -> bool:
    return planner_for(search, question.text) is not None


class _Working:
    """Carries out a plan, and keeps what shows how: the notes, the readings, and the tally."""

    def __init__(self, search: SearchContext, text: str, plan: Plan, read: Read, go_ahead: bool) -> None:
        self._search, self._text, self._plan, self._read, self._go_ahead = search, text, plan, read, go_ahead
        self._documents, self._way = plan.documents, list(plan.way)
        self._not_matching, self._notes = 0, list[str]()

    def outcome(self) -> Outcome:
        plan = self._plan
        if plan.winner == "nth":
            self._search.note("Only the first place of a ranking is worked out. A review table shows them all.")
            return Outcome()
        if plan.whole:
            self._documents = {id_: self._documents[id_] for id_ in self._passing(plan.whole)}
            self._not_matching = 0
        rows = self._passing(plan.conditions)
        if plan.grouping:
            return self._groups(rows, plan.grouping, plan.measure)
        return self._measured(rows, plan.measure) if plan.measure else self._listed(rows)

    def _read_in(self, document_id: str, question: str) -> Outcome:
        within = self._search.within(within_documents(self._search.tables, self._search.scope, [document_id]))
        return self._read(within, understand(within, question))

    def _said(self, source: Source, ids: Sequence[str]) -> dict[str, list[Said]]:
        search = self._search
        if source.columns:
            return said_in(search, source.columns, map(self._documents.__getitem__, ids))
        ids = [id_ for id_ in ids if id_ not in self._plan.unread]
        Workload(len(ids)).ask_first(MOST_DOCUMENTS_UNASKED, "documents", go_ahead=self._go_ahead)
        found = {}
        for done, id_ in enumerate(ids):
            search.progress("Reading each document", done, len(ids))
            outcome = self._read_in(id_, source.question)
            if outcome.short_answer and outcome.readings:
                found[id_] = [said_by(outcome.readings[-1], outcome.short_answer)]
        return found

    def _passing(self, conditions: Sequence[Condition]) -> dict[str, Said | None]:
        """The documents that meet every condition, each with what shows it. Fields go first, so that less is read."""
        groups: list[list[Condition]] = []
        for condition in conditions:
            groups += [] if condition.is_alternative and groups else [[]]
            groups[-1].append(condition)
        rows: dict[str, Said | None] = dict.fromkeys(self._documents)
        unknown: set[str] = set()
        for group in sorted(groups, key=lambda group: not group[0].source.columns):
            ids = [id_ for id_ in rows if group[0].source.columns or id_ not in unknown]
            verdicts: dict[str, list[tuple[bool | None, Said | None]]] = {id_: [] for id_ in ids}
            for condition in group:
                said = self._said(condition.source, ids)
                for id_ in ids:
                    verdicts[id_].append(_judged(condition, said.get(id_, ())))
            for id_, own in verdicts.items():
                if shown := next((said for holds, said in own if holds), None):
                    rows[id_] = rows[id_] or shown
                elif all(holds is False for holds, _ in own):
                    self._not_matching += 1
                    del rows[id_]
                else:
                    unknown.add(id_)
            self._notes.append(" or ".join(condition.text for condition in group))
        return {id_: said for id_, said in rows.items() if id_ not in unknown}

    def _listed(self, rows: dict[str, Said | None]) -> Outcome:
        operation, noun = self._plan.operation, self._plan.counted
        judged = len(rows) + self._not_matching
        if not rows and (not judged or not all(each.source.columns for each in self._plan.conditions)):
            return self._result(None, rows, len(rows))
        if operation == "count":
            answer = f"{len(rows):,} {singular(noun) if len(rows) == 1 else noun}"
        elif operation == "share":
            answer = f"{_number(100 * len(rows) / judged)}%"
            self._notes.append(f"{len(rows):,} / {judged:,}")
        else:
            answer = _some([self._documents[id_].label for id_ in rows]) or "None"
        return self._result(answer, rows, len(rows))

    def _measured(self, passing: dict[str, Said | None], measure: Source) -> Outcome:
        operation, rows = self._plan.operation, self._values(passing, measure)
        if not rows:
            return self._result(None, rows, 0)
        if operation == "values":
            listed = _some([f"{self._documents[id_].label}: {said.text}" for id_, said in rows.items()])
            return self._result(listed, rows, len(rows))
        if operation != "rank":
            answer, working = self._sum(list(rows.values()))
            self._notes.append(f"{measure.name}: {working}")
            return self._result(answer, rows, len(rows))
        best = (min if self._plan.winner == "least" else max)(said.value.number or 0 for said in rows.values())
        winners = {id_: said for id_, said in rows.items() if said.value.number == best}
        self._notes.append(f"{str(self._plan.winner).capitalize()} {measure.name} of {len(rows):,}")
        self._not_matching += len(rows) - len(winners)
        self._way += filter(None, [next(iter(winners.values())).reading()])
        return self._result(self._of_winners(winners), winners, len(winners))

    def _values(self, passing: dict[str, Said | None], measure: Source) -> Rows:
        """Amounts in another unit than most are left out, and count as not saying."""
        said = self._said(measure, list(passing))
        if self._plan.operation == "values":
            return {id_: own[0] for id_, own in said.items()}
        rows = {id_: first for id_, own in said.items() for first in own[:1] if first.value.number is not None}
        usual = statistics.mode((s.value.kind, s.value.unit) for s in rows.values()) if rows else None
        if odd := [id_ for id_, each in rows.items() if (each.value.kind, each.value.unit) != usual]:
            self._search.note(f"Left out, as {measure.name} is in another unit there: {len(odd):,}.")
        return {id_: each for id_, each in rows.items() if id_ not in odd}

    def _sum(self, said: Sequence[Said]) -> tuple[str, str]:
        numbers, operation = [each.value.number or 0 for each in said], self._plan.operation
        added = " + ".join(map(_number, numbers)) if len(numbers) <= 2 * _MOST_NAMED else _number(sum(numbers))
        result, working = {
            "total": (sum(numbers), added),
            "median": (statistics.median(numbers), f"the median of {len(numbers):,} values"),
        }.get(operation, (statistics.fmean(numbers), f"({added}) / {len(numbers):,}"))
        unit = said[0].value.unit
        is_before = len(unit) == 1 and unit in CURRENCIES
        return (
            f"{unit}{_number(result)}" if is_before else f"{_number(result)}{' ' * (unit != '%')}{unit}".strip(),
            working,
        )

    def _of_winners(self, winners: Rows) -> str | None:
        """The value, the document, or what else the question asks of that document."""
        (id_, said), *others = winners.items()
        if asked := self._plan.asked_of_winner:
            found = Outcome() if others else self._read_in(id_, asked)
            self._way += found.readings
            return found.short_answer
        return said.text if self._plan.wants_value else _some([self._documents[id_].label for id_ in winners])

    def _groups(self, passing: dict[str, Said | None], grouping: Source, measure: Source | None) -> Outcome:
        said, groups = self._said(grouping, list(passing)), defaultdict[str, Rows](dict)
        values = self._values(passing, measure) if measure else None
        for id_, own in said.items():
            for each in own if values is None or id_ in values else ():
                groups[plain_value(each.text)].setdefault(id_, each)
        ordered = sorted(groups.values(), key=len, reverse=True)
        names = [next(iter(rows.values())).text for rows in ordered]
        counts = [f"{name}: {len(rows):,}" for name, rows in zip(names, ordered, strict=True)]
        self._notes.append(f"By {grouping.name}: {_some(counts)}")
        if ordered and self._plan.winner:
            size = len(ordered[-1 if self._plan.winner == "least" else 0])
            answers = [name for name, rows in zip(names, ordered, strict=True) if len(rows) == size]
            self._not_matching += len({id_ for rows in ordered if len(rows) != size for id_ in rows})
            ordered = [rows for rows in ordered if len(rows) == size]
        elif values is not None:
            sums = (self._sum([values[id_] for id_ in rows])[0] for rows in ordered)
            answers = [f"{name}: {total}" for name, total in zip(names, sums, strict=True)]
        elif self._plan.operation == "kinds":
            answers = [f"{len(names):,} {self._plan.counted}"]
        else:
            answers = names if self._plan.operation == "group" else counts
        rows = {id_: (values or each)[id_] for each in ordered for id_ in each}
        return self._result(_some(answers) or None, rows, len(rows))

    def _result(self, answer: str | None, rows: Rows | dict[str, Said | None], matching: int) -> Outcome:
        text, silent = self._text, len(self._documents) - matching - self._not_matching
        return Outcome(
            answer,
            [self._way] if self._way else [],
            "; ".join(self._notes),
            [cell_of(text, self._documents[id_], said) for id_, said in rows.items()],
            Tally(matching=matching, not_matching=self._not_matching, not_saying=max(silent, 0)),
        )


def _judged(condition: Condition, said: Sequence[Said]) -> tuple[bool | None, Said | None]:
    verdicts = [(condition.holds(each), each) for each in said]
    holds, shown = next((each for each in verdicts if each[0]), None) or next(iter(verdicts), (None, None))
    return None if holds is None else holds != condition.is_negated, shown


def _some(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + more


def _number(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 or not value else f"{value:.3g}"
