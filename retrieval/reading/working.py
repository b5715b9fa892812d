"""Answers that are figures: a table's cell, or a sum over cells, fields or amounts in prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from retrieval.index.verdicts import correction
from retrieval.question.question import Question
from retrieval.reading.cells import Lines
from retrieval.reading.cells_units import quantity_in
from retrieval.reading.decision import LIKELY, sureness, weights_of
from retrieval.reading.outcome import Outcome, Read
from retrieval.reading.working_choice import choose
from retrieval.reading.working_options import Option, among_rivals, options
from retrieval.reading.working_plan import MOVES, WORDS, Plan, plans_for
from retrieval.reading.working_sums import Operand, Result, work_out
from retrieval.records.graph import Reading
from retrieval.text.words import terms

_LONGEST_QUESTION = 400
# Below this, the tables do not bear on the question at all.
_POSSIBLE = 0.1
_MOST_READ = 4
_NEXT_SCALE = {"thousand": "million", "million": "billion"}


def answer_from_figures(question: Question, read: Read) -> Outcome | None:
    """None if the question is not one for tables or sums. A sum whose operand is unsure has no short answer."""
    lines, plans = Lines(question), plans_of(question)
    choice = choose(options_of(lines, plans), weights_of("cell_lines"))
    sure = sureness("cells", choice.signs) if choice else 0.0
    if choice and len(choice.subjects) > 1 and sure >= _POSSIBLE:
        names = " and ".join(choice.subjects[:3])
        question.search.notices.append(f"The documents have such a figure for {names}. Name the one that you mean.")
        return Outcome()
    if choice and sure >= LIKELY:
        return _from_cells(question, choice.option, sure)
    return _from_prose(question, plans, read, lines)


def plans_of(question: Question) -> list[Plan]:
    return plans_for(question.in_documents_words) if len(question.text) <= _LONGEST_QUESTION else []


def options_of(lines: Lines, plans: Sequence[Plan]) -> list[Option]:
    """None where "what" is the subject, as in "What led to the rise?"."""
    if not plans or not lines.sheets:
        return []
    opening = re.match(r"(?i)what (\w+)", plans[0].times.text)
    if opening and lines.verbs.intersection(terms(opening[1])) - WORDS["percent"]:
        return []
    return among_rivals([option for plan in plans for option in options(lines, plan)])


def _from_cells(question: Question, option: Option, sure: float) -> Outcome:
    plan, result = option.plan, option.result
    if plan.operation == "give" and len(option.figures) == 1:
        reading = option.figures[0].reading(question.text, sure)
        return Outcome(_as_spoken(reading.answer), [[reading]])
    readings, operands = [], list(option.operands)
    for index, figure in enumerate(option.figures):
        name = figure.cell.label if option.lines[0].parts else option.lines[index % len(option.lines)].name
        asked = " in ".join(filter(None, (name, figure.time.words)))
        readings.append(figure.reading(asked, sure))
        if operands and (judged := correction(question.search, asked, figure.passage.document_id)):
            if not (judged.reading and (quantity := quantity_in(judged.reading.answer))):
                return Outcome()
            readings[index], operands[index] = judged.reading, operands[index]._replace(quantity=quantity)
    if operands != option.operands and plan.operation not in ("give", "list"):
        result = work_out(plan, operands)
    return _outcome(plan, result, readings, operands)


def _as_spoken(answer: str) -> str:
    """ "$81,797 million ($81.8 billion)"."""
    quantity = quantity_in(answer)
    if quantity is None or quantity.scale not in _NEXT_SCALE or abs(quantity.number) < 1_000:
        return answer
    larger = quantity.in_scale(_NEXT_SCALE[quantity.scale])
    return f"{answer} ({larger._replace(number=round(larger.number, 1))})"


def _from_prose(question: Question, plans: Sequence[Plan], read: Read, lines: Lines) -> Outcome | None:
    """Each operand is read as a question of its own. "The difference between price and value" has none."""
    if not plans or plans[0].operation in ("give", "list", "most", "least"):
        return None
    if plans[0].kept:
        # A sum of sums.
        return Outcome() if lines.bear_on(plans[0].times.rest) else None
    plan = next((plan for plan in plans if plan.over == "sides" and not plan.kept), plans[0])
    is_over_times = len(plan.times.each) > 1
    questions = _operand_questions(plan) if is_over_times or _names_a_quantity(plan) else []
    readings: list[Reading] = []
    operands: list[Operand] = []
    for text in questions[:_MOST_READ]:
        outcome = read(replace(question, text=text))
        quantity = quantity_in(outcome.short_answer or "")
        # One amount that is read twice is at most one of the two.
        if not quantity or any(_place(reading) == _place(outcome.readings[-1]) for reading in readings):
            break
        readings.append(outcome.readings[-1])
        operands.append(Operand(text, quantity))
    if questions and len(operands) == len(questions):
        return _outcome(plan, work_out(plan, operands), readings, operands)
    if not (is_over_times or operands or (plan.operation != "total" and lines.bear_on(plan.times.rest))):
        return None
    stated = read(question)
    return stated if _states(plan, stated) else Outcome(None, [[reading] for reading in readings])


def _names_a_quantity(plan: Plan) -> bool:
    asks_amount = re.search(
        r"(?i)\bhow (?:much|many)\b|\b(?:in|of) .+ between\b|\b(?:combined|together|sum)\b", plan.times.text
    )
    return plan.over == "sides" and bool(asks_amount or plan.operation == "ratio")


def _operand_questions(plan: Plan) -> list[str]:
    times = plan.times.each
    if plan.operation in MOVES:
        times = tuple(sorted(times, key=lambda time: time.order, reverse=True))
    elif plan.times.is_range and abs(times[0].order[0] - times[1].order[0]) > 1:
        return []
    asking = r"(?i)^(?:(?:by|what|how|much|many|is|was|are|were|did|does|has|have|the|in|of)\b\s*)+|\s(?:by|between)\b"
    return [
        f"What was the {re.sub(asking, '', phrase)}{f' in {time.words}' if time else ''}?"
        for phrase in plan.phrases
        for time in times or (None,)
    ]


def _states(plan: Plan, outcome: Outcome) -> bool:
    """Whether a sentence gives the result itself, as "sales rose by 4%" does."""
    quantity = quantity_in(outcome.short_answer or "")
    if quantity is None or (plan.operation in ("growth", "percent") and quantity.unit != "%"):
        return False
    last = outcome.readings[-1]
    before = last.sentence[: last.start]
    lists = MOVES if plan.operation in MOVES else (plan.operation,)
    is_an_end = plan.operation in MOVES and before.endswith(("to ", "from "))
    return plan.operation == "percent" or (
        not is_an_end and any(WORDS[name] & set(terms(last.sentence)) for name in lists)
    )


def _place(reading: Reading) -> tuple[str, str, int]:
    return reading.citation.passage_id, reading.sentence, reading.start


def _outcome(plan: Plan, result: Result | None, readings: Sequence[Reading], operands: Sequence[Operand]) -> Outcome:
    ways = [[reading] for reading in readings]
    if result is None:
        return Outcome(None, ways)
    formula = f"{plan.named} = {' / '.join(operand.name for operand in operands)} = " if plan.named else ""
    return Outcome(result.text, ways, formula + result.working)
