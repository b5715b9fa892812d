"""Sums whose operands stand in prose or in fields. Each operand is read as a question of its own."""

import re
from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.question.question import Question, understand
from retrieval.reading.figures.arithmetic import Operand, work_out
from retrieval.reading.figures.meaning import Lines
from retrieval.reading.figures.plan import MOVES, WORDS, Plan
from retrieval.reading.figures.units import quantity_in
from retrieval.reading.outcome import Outcome, Read
from retrieval.records.graph import Reading
from retrieval.text.numbers import find_amounts
from retrieval.text.words import terms

_MOST_OPERANDS = 4
# "The difference between price and value" names no quantity, and is no sum.
_OF_QUANTITIES = re.compile(
    r"\bhow (?:much|many)\b|\b(?:in|of) .+ between\b|\b(?:combined|together|sum of|ratio of|as a percent)",
    re.IGNORECASE,
)
_ASKING = re.compile(r"^(?:(?:by|what|how|much|many|is|was|are|were|did|does|has|have|the|in|of)\b\s*)+| by$", re.I)


def sum_from_prose(
    search: SearchContext, question: Question, plans: Sequence[Plan], read: Read, lines: Lines
) -> Outcome | None:
    """None unless it is plainly a sum: "What is the average dose?" may well be stated."""
    if not plans or plans[0].operation in ("give", "list"):
        return None
    if plans[0].operation in ("most", "least"):
        return _stated_in_prose(search, question, read) if plans[0].over == "rows" and lines.sheets else None
    is_of_a_table = plans[0].operation != "total" and any(lines.bear_on(plan.phrases[0]) for plan in plans)
    if plans[0].kept or plans[0].inner:
        # A sum of sums.
        return Outcome() if is_of_a_table else None
    plan = next((plan for plan in plans if plan.over == "sides" and not (plan.kept or plan.inner)), plans[0])
    if not ((questions := _operand_questions(plan)) or is_of_a_table or len(plan.times.each) > 1):
        return None
    readings: list[Reading] = []
    operands: list[Operand] = []
    for text in questions:
        outcome = read(search, understand(search, text))
        quantity = quantity_in(outcome.short_answer or "")
        # One amount that is read twice is at most one of the two.
        if not (quantity and outcome.readings) or _place(outcome.readings[-1]) in map(_place, readings):
            break
        readings.append(outcome.readings[-1])
        operands.append(Operand(text, quantity))
    ways = [[reading] for reading in readings]
    if questions and len(operands) == len(questions) and (result := work_out(plan, operands)):
        return Outcome(result.text, ways, result.working)
    stated = read(search, question)
    return Outcome(None, ways) if stated.short_answer is None or _is_an_operand(plan, stated) else stated


def _stated_in_prose(search: SearchContext, question: Question, read: Read) -> Outcome | None:
    """The reader cannot rank a table's rows, and names any one of them. None leaves the question to its steps."""
    stated = read(search, question)
    passages = search.tables.passages.get(reading.citation.passage_id for reading in stated.readings)
    return Outcome() if any(passage.table for passage in passages.values()) else None


def _operand_questions(plan: Plan) -> list[str]:
    times = plan.times.each
    if len(times) < 2 and not (plan.over == "sides" and (plan.named or _OF_QUANTITIES.search(plan.times.text))):
        return []
    if plan.operation in MOVES:
        times = tuple(sorted(times, key=lambda time: time.order, reverse=True))
    elif plan.times.is_range and abs(times[0].order[0] - times[1].order[0]) > 1:
        return []
    if plan.over == "sides" and all(re.match(r"(?i)how .* (?:did|does|do) ", phrase) for phrase in plan.phrases):
        return [f"{phrase}{''.join(f' in {time.words}' for time in times)}?" for phrase in plan.phrases]
    things = [_ASKING.sub("", phrase).replace(" between ", " of ") for phrase in plan.phrases]
    whens = [f" in {time.words}" for time in times] or [""]
    questions = [f"What was the {thing}{when}?" for thing in things for when in whens]
    return questions if len(questions) <= _MOST_OPERANDS else []


def _is_an_operand(plan: Plan, stated: Outcome) -> bool:
    """Asked for a sum, a reader gives one of its operands. A result is said to be one: "rose by 4%", "a 4% rise"."""
    if (quantity := quantity_in(stated.short_answer or "")) is None or not stated.readings:
        return False
    last = stated.readings[-1]
    if plan.operation in ("growth", "percent") and quantity.unit != "%":
        return True
    if plan.operation not in MOVES:
        is_alone = len(find_amounts(last.sentence)) == 1 and len(plan.times.each) > 1
        is_a_share = plan.operation in ("percent", "ratio") and quantity.unit == "%"
        return not (is_alone or is_a_share) and WORDS[plan.operation].isdisjoint(terms(last.sentence))
    before, after = last.sentence[: last.start].split()[-5:], re.split("[,;]", last.sentence[last.end :])[0].split()[:1]
    near = set(terms(" ".join((*before, stated.short_answer or "", *after))))
    return before[-1:] in (["to"], ["from"]) or all(WORDS[name].isdisjoint(near) for name in (*MOVES, "most", "least"))


def _place(reading: Reading) -> tuple[str, str, int]:
    return reading.citation.passage_id, reading.sentence, reading.start
