"""Answers that are figures: a table's cell, or a sum over cells, fields or amounts in prose."""

import re
from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.index.verdicts import Judged, correction, figure_correction
from retrieval.question.question import Question
from retrieval.question.wording import content_words
from retrieval.reading.decision import LIKELY, sureness, weights_of
from retrieval.reading.figures.arithmetic import work_out
from retrieval.reading.figures.choice import choose
from retrieval.reading.figures.from_prose import sum_from_prose
from retrieval.reading.figures.meaning import Lines
from retrieval.reading.figures.options import Option, among_rivals, options
from retrieval.reading.figures.plan import WORDS, Plan, plans_for
from retrieval.reading.figures.sheets import Figure
from retrieval.reading.figures.units import quantity_in
from retrieval.reading.outcome import Outcome, Read
from retrieval.text.words import terms

_LONGEST_QUESTION = 400
# Below this, the tables do not bear on the question at all.
_POSSIBLE = 0.1
_WHAT_AS_SUBJECT = re.compile(r"what(?:(?:['’]s| is| was| has been)(?= \w+ing ))? (\w+)", re.I)
_NEXT_SCALE = {"thousand": "million", "million": "billion"}


def answer_from_figures(search: SearchContext, question: Question, read: Read) -> Outcome | None:
    """None if the question is not one for tables or sums. A sum whose operand is unsure has no short answer."""
    lines = Lines(search, question)
    plans = plans_of(lines)
    choice = choose(options_of(lines, plans), weights_of("cell_lines"))
    sure = sureness("cells", choice.signs) if choice else 0.0
    if choice and len(choice.subjects) > 1 and sure >= _POSSIBLE:
        names = " and ".join(choice.subjects[:3])
        search.note(f"The documents have such a figure for {names}. Name the one that you mean.")
        return Outcome()
    if choice and sure >= LIKELY and not _is_for_the_reader(question, choice.option):
        return _from_cells(search, question, choice.option, sure)
    return sum_from_prose(search, question, plans, read, lines)


def plans_of(lines: Lines) -> list[Plan]:
    """None where "what" is the subject, as in "What led to the rise?" or "What is driving it?"."""
    text = lines.question.in_documents_words
    plans = plans_for(text) if len(text) <= _LONGEST_QUESTION else []
    second = set(terms(opening[1])) if (opening := _WHAT_AS_SUBJECT.match(text)) else set()
    return [] if plans and second - WORDS["percent"] and second <= lines.verbs else plans


def options_of(lines: Lines, plans: Sequence[Plan]) -> list[Option]:
    return among_rivals([option for plan in plans if lines.sheets for option in options(lines, plan)])


def _is_for_the_reader(question: Question, option: Option) -> bool:
    """A cell of words whose column the question does not name. Any question about its row would get it."""
    figure, *others = option.figures
    if others or option.plan.operation != "give" or figure.is_blank or any(map(str.isdigit, figure.cell.value)):
        return False
    asked = set(terms(" ".join(content_words(question.in_documents_words)))) - set(terms(option.lines[0].name))
    return bool(asked) and asked.isdisjoint(terms(" ".join(figure.cell.headers)))


def _from_cells(search: SearchContext, question: Question, option: Option, sure: float) -> Outcome:
    plan, result = option.plan, option.result
    if plan.operation == "give" and len(option.figures) == 1:
        if judged := _corrected(search, question, question.text, option.figures[0]):
            return Outcome(judged.answer, [[judged.reading]] if judged.reading else [])
        reading = option.figures[0].reading(question.text, sure)
        return Outcome(_as_spoken(reading.answer), [[reading]])
    readings, operands = [], list(option.operands)
    for index, figure in enumerate(option.figures):
        name = (
            option.lines[0].parts[index].name
            if option.lines[0].parts
            else option.lines[index * len(option.lines) // len(option.figures)].name
        )
        asked = " in ".join(filter(None, (name, figure.time.words)))
        readings.append(figure.reading(asked, sure))
        if operands and (judged := _corrected(search, question, asked, figure)):
            if not (judged.reading and (quantity := quantity_in(judged.reading.answer))):
                return Outcome()
            if not (quantity.unit or quantity.scale):
                quantity = operands[index].quantity._replace(number=quantity.number)
            readings[index], operands[index] = judged.reading, operands[index]._replace(quantity=quantity)
    if operands != option.operands and plan.operation not in ("give", "list"):
        result = work_out(plan, operands)
    ways = [[reading] for reading in readings]
    if result is None:
        return Outcome(None, ways)
    formula = f"{plan.named} = {' / '.join(operand.name for operand in operands)} = " if plan.named else ""
    is_a_report = bool(option.figures[0].sheet.document.subject)
    is_one_amount = plan.operation not in ("give", "list", "most", "least")
    return Outcome(
        _in_millions(result.text) if is_a_report and is_one_amount else result.text, ways, formula + result.working
    )


def _corrected(search: SearchContext, question: Question, asked: str, figure: Figure) -> Judged | None:
    document_id = figure.passage.document_id
    return correction(search, asked, document_id) or figure_correction(search, question.text, document_id, figure.cell)


def _in_millions(result: str) -> str:
    """As a report's own prose would put it: "$204.6 million" for "$204,639 thousand". The working has every digit."""
    quantity = quantity_in(result)
    if quantity is None or quantity.scale != "thousand" or abs(quantity.number) < 1_000:
        return result
    larger = quantity.in_scale("million")
    return str(larger._replace(number=round(larger.number, max(1, 3 - larger.number.adjusted())).normalize()))


def _as_spoken(answer: str) -> str:
    """ "$81,797 million ($81.8 billion)"."""
    quantity = quantity_in(answer)
    if quantity is None or quantity.scale not in _NEXT_SCALE or abs(quantity.number) < 1_000:
        return answer
    larger = quantity.in_scale(_NEXT_SCALE[quantity.scale])
    return f"{answer} ({larger._replace(number=round(larger.number, 1))})"
