"""Each way to answer from the tables: a plan, its lines, their cells for the times asked, and what they come to."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from retrieval.reading.figures.arithmetic import Operand, Result, work_out
from retrieval.reading.figures.meaning import Lines, Signs
from retrieval.reading.figures.plan import MOVES, WORDS, Plan
from retrieval.reading.figures.sheets import Figure, Line
from retrieval.reading.figures.times import Time, Times, is_asked, own_time
from retrieval.text.numbers import CURRENCIES, find_amounts
from retrieval.text.subjects import short_name
from retrieval.text.words import terms

_TRIED_A_SIDE = 6
_DAYS_ADRIFT = 20
# An outlook is no answer to what was.
_PAST = re.compile(r"\b(?:was|were|did|had)\b(?!.*\b(?:outlook|guidance|expect|forecast))", re.IGNORECASE)


class Option(NamedTuple):
    plan: Plan
    lines: Sequence[Line]
    figures: Sequence[Figure]
    # One for each figure, where the result is worked out from them.
    operands: Sequence[Operand]
    # None where the lines lack a period, or their units do not agree.
    result: Result | None
    signs: Signs


def options(lines: Lines, plan: Plan) -> Iterator[Option]:
    if plan.over == "sides":
        sides = [_likeliest(lines.fitting(phrase, lines.rows), plan) for phrase in plan.phrases]
        for (one, signs), (other, more) in product(*sides):
            if one is not other and _has_words(plan, one, other):
                yield _option(plan, (one, other), {name: (signs[name] + more[name]) / 2 for name in signs})
    else:
        fitting = lines.fitting(plan.phrases[0], lines.blocks if plan.over == "rows" else lines.rows, plan.kept)
        found = (_option(plan, (line,), signs) for line, signs in fitting.items())
        # Revenue may be split by region and by product. Among several tables, one must say what its rows are.
        yield from (each for each in found if not plan.kind or len(lines.sheets) == 1 or _names_its_rows(each))


def _names_its_rows(option: Option) -> bool:
    """Rows that add up to nothing may be measures, such as sales and profit, and no rivals."""
    (block,) = option.lines
    is_named = set(terms(option.plan.kind)) & set(terms(f"{' '.join(block.group)} {block.sheet.context}"))
    return bool(is_named) and bool(block.label or block.is_total or block.group or option.signs["words_held"])


def among_rivals(found: Sequence[Option]) -> list[Option]:
    """With the signs that only a comparison shows. A note or a segment repeats a statement's labels, for a part."""
    namesakes: dict[object, list[Option]] = {}
    for option in found:
        if option.result:
            key = option.plan, *((line.sheet.document.subject, line.key[0]) for line in option.lines)
            namesakes.setdefault(key, []).append(option)
    for group in namesakes.values():
        for option in group:
            own = option.figures[0]
            as_fitting = (other for other in group if other.signs["all_held"] >= option.signs["all_held"])
            same_time = [other.figures[0] for other in as_fitting if other.figures[0].time.order == own.time.order]
            option.signs["smaller"] = any(_size(other) > 1.01 * _size(own) for other in same_time)
            option.signs["later"] = any(
                other.sheet.document is own.sheet.document and other.passage.position < own.sheet.passages[0].position
                for other in same_time
                if not math.isclose(_size(other), _size(own), rel_tol=0.01)
            )
    parts = {
        id(one)
        for group in namesakes.values()
        for one in group
        if not one.signs["restated"] and any(_is_part(one, other) for other in group)
    }
    return [option for option in found if id(option) not in parts]


def _is_part(one: Option, other: Option) -> bool:
    """A smaller figure under the same name in a later table, whose own title the question does not mention."""
    part, whole = one.figures[0], other.figures[0]
    return (
        not (one.signs["held_around"] or one.lines[0].group or len(one.lines) > 1)
        and other.signs["words_held"] >= one.signs["words_held"]
        and one.lines[0].header == other.lines[0].header
        and (part.sheet.document.id, part.time[:4]) == (whole.sheet.document.id, whole.time[:4])
        and whole.passage.position < part.sheet.passages[0].position
        and ("%" in part.text) == ("%" in whole.text)
        and _size(whole) > 1.01 * _size(part)
    )


def _likeliest(fitting: dict[Line, Signs], plan: Plan) -> list[tuple[Line, Signs]]:
    def promise(line: Line) -> float:
        signs, has_time = fitting[line], _figure(line, (*plan.times.each, None)[0], plan.times) is not None
        return signs["words_held"] + signs["cosine"] - (signs["label_unsaid"] + signs["header_unsaid"]) / 2 + has_time

    return [(line, fitting[line]) for line in sorted(fitting, key=promise, reverse=True)[:_TRIED_A_SIDE]]


def _has_words(plan: Plan, *lines: Line) -> bool:
    held = set(terms(" ".join(line.name for line in lines)))
    return all(WORDS[name] & held for name in plan.kept)


def _option(plan: Plan, lines: Sequence[Line], signs: Signs) -> Option:
    line, asked = lines[0], plan.times
    members = line.parts or lines
    if plan.inner:
        one, other = (_over_times(each, plan._replace(operation=plan.inner)) for each in lines)
        figures = [*one, *other] if [f.time.order for f in one] == [f.time.order for f in other] else []
    else:
        figures = _over_times(line, plan) if plan.over == "times" else _at_one_time(members, asked)
    is_by_time = plan.over == "times" or plan.inner
    names = [_period(figure, figures) for figure in figures] if is_by_time else _told_apart(members)
    operands = _operands(names, figures)
    first = (figures or line.figures)[0]
    signs = signs | {
        "apart": len({each.sheet for each in lines}) > 1,
        "length_unknown": bool(asked.months and asked.months < 12 and not first.time.months),
        "depth": math.log1p(first.passage.position) / 5,
    }
    if _days_ahead(first) > _DAYS_ADRIFT and signs["header_unsaid"]:
        figures = []
    return Option(
        plan, lines, figures, operands, _result(plan, line, names, figures, operands) if figures else None, signs
    )


def _result(
    plan: Plan, line: Line, names: Sequence[str], figures: Sequence[Figure], operands: Sequence[Operand]
) -> Result | None:
    if plan.operation == "give":
        is_wanted = all(not figure.is_blank and _is_of_kind(figure, plan.times.text) for figure in figures)
        return None if not is_wanted else Result("; ".join(figure.text for figure in figures))
    if plan.operation == "list":
        return Result(str(len(names)), "; ".join(names)) if plan.counts else Result("; ".join(names))
    is_a_percentage = any(operand.quantity.unit == "%" for operand in operands)
    # "Sales: 4%" is growth already.
    may_be_growth = is_a_percentage and len(plan.times.each) < 2 and WORDS["rate"].isdisjoint(terms(line.name))
    return None if may_be_growth and plan.operation in ("movement", "growth") else work_out(plan, operands)


def _is_of_kind(figure: Figure, question: str) -> bool:
    """Money does not say how many, nor any amount who or when."""
    amounts = [figure.quantity] if figure.quantity else [a for a in find_amounts(figure.text) if a.unit]
    if any(amount.unit in CURRENCIES for amount in amounts) and "how many" in question.lower():
        return False
    return not (amounts and re.match(r"(?i)(?:who|when|where)\b", question))


def _operands(names: Sequence[str], figures: Sequence[Figure]) -> list[Operand]:
    """Within one table, a bare number has the unit of the others. Between tables, an unknown scale agrees with none."""
    quantities = [figure.quantity for figure in figures if figure.quantity]
    if len(quantities) < len(figures) or not figures:
        return []
    if len({figure.sheet for figure in figures}) == 1:
        unit = max(quantity.unit for quantity in quantities)
        quantities = [quantity._replace(unit=quantity.unit or unit) for quantity in quantities]
    is_scaled = {bool(quantity.scale) for quantity in quantities}
    return list(map(Operand, names, quantities)) if len(is_scaled) == 1 else []


def _at_one_time(lines: Sequence[Line], asked: Times) -> list[Figure]:
    time = next(iter(asked.each), None)
    figures = [figure for line in lines if (figure := _figure(line, time, asked, is_nil_a_figure=True))]
    times = {(figure.sheet.document.subject, figure.time.order) for figure in figures}
    lengths = {figure.time.months for figure in figures} - {None}
    is_one_time = len(times) == len({subject for subject, _ in times}) and len(lengths) < 2
    return figures if len(figures) == len(lines) and is_one_time and len(asked.each) < 2 else []


def _over_times(line: Line, plan: Plan) -> list[Figure]:
    asked, is_a_change = plan.times, plan.operation in MOVES
    named = [_figure(line, time, asked, plan.operation != "give") for time in asked.each or (None,)]
    figures = list(dict.fromkeys(filter(None, named)))
    if len(figures) < len(named):
        return []
    series = _series(line, figures[0])
    if plan.operation in ("give", "ratio", "percent"):
        return _before(figures[0], series, asked) if asked.is_a_year_back else figures
    if is_a_change:
        both = figures if len(figures) > 1 else [*figures, *_before(figures[0], series, asked)]
        return sorted(both, key=lambda figure: figure.time.order, reverse=True)
    if len(figures) > 1 and not asked.is_range:
        return figures
    first, last = min(f.time.order for f in figures), max(f.time.order for f in figures)
    if len(figures) > 1:
        return [figure for figure in series if first <= figure.time.order <= last]
    # With one year named, only its quarters are left to range over.
    if asked.each:
        quarters = [f for f in line.figures if f.time.months == 3 and f.time.year == asked.each[0].year]
        return quarters if len(quarters) == 4 and not asked.each[0].quarter else []
    return series if line.sheet.is_whole else []


def _figure(line: Line, time: Time | None, asked: Times, is_nil_a_figure: bool = False) -> Figure | None:
    """With no time named: the newest, of the length that its document reports on."""
    wanted, found = time or Time(months=asked.months), []
    for figure in line.figures:
        document, own = figure.sheet.document, own_time(figure.sheet.document)
        if figure.time.is_dated:
            days_ahead = _days_ahead(figure)
            fits = is_asked(wanted, figure.time, document, asked.text)
            if days_ahead > _DAYS_ADRIFT:
                fits = fits and not _PAST.search(asked.text) and bool(time or line.header)
            if not time:
                fits = fits and (
                    abs(days_ahead) <= _DAYS_ADRIFT if asked.is_latest else is_nil_a_figure or not figure.is_blank
                )
        elif figure.sheet.is_dated and asked.says_when:
            fits = False
        elif own.end:
            fits = is_asked(wanted, own._replace(months=figure.time.months or own.months), document, asked.text)
        else:
            fits = len(asked.each) < 2 and (not time or str(time.year) in figure.sheet.prose)
        if fits:
            found.append(figure)

    def preference(figure: Figure) -> tuple[object, ...]:
        own, months = own_time(figure.sheet.document), figure.time.months
        return figure.time.order, months == own.months, -(months or 0), own.order == figure.time.order

    found = [figure for figure in found if wanted.end and figure.time.end == wanted.end] or found
    # Twelve months of a year are not that year.
    is_unclear = wanted.year and len({figure.time.order for figure in found}) > 1
    return None if is_unclear else max(found, key=preference, default=None)


def _days_ahead(figure: Figure) -> int:
    """Of the period that its report covers. A text with no subject may have been dated by a mere sentence."""
    document, end = figure.sheet.document, figure.time.end
    return (end - document.period_end).days if end and document.period_end and document.subject else 0


def _series(line: Line, like: Figure) -> list[Figure]:
    """One figure for each period of that length."""
    alike = (f for f in line.figures if f.time.is_dated and (f.time.months or 12) == (like.time.months or 12))
    by_time = {figure.time.order: figure for figure in sorted(alike, key=lambda f: f.sheet is like.sheet)}
    return list(by_time.values())


def _before(figure: Figure, series: Sequence[Figure], asked: Times) -> list[Figure]:
    """A year earlier, unless the quarter before is asked for. A balance is set beside the one before it."""
    year, quarter, _ = figure.time.order
    earlier = sorted((other for other in series if other.time.order < figure.time.order), key=lambda f: f.time.order)
    wanted = divmod(4 * year + quarter - 1 - (1 if asked.is_sequential else 4), 4)
    exact = [other for other in earlier if other.time.order[:2] == (wanted[0], wanted[1] + 1)]
    return exact[-1:] or ([] if figure.time.months or asked.is_sequential else earlier[-1:])


def _period(figure: Figure, figures: Sequence[Figure]) -> str:
    is_by_year = len({each.time.year for each in figures}) == len(figures) and (figure.time.months or 12) == 12
    return str(figure.time.year) if is_by_year and figure.time.year else figure.time.words


def _told_apart(lines: Sequence[Line]) -> list[str]:
    by_part = (
        [short_name(line.sheet.document.subject) for line in lines],
        [line.label for line in lines],
        [line.header for line in lines],
    )
    return next((names for names in by_part if len(set(names)) == len(lines)), [line.name for line in lines])


def _size(figure: Figure) -> float:
    return abs(float(figure.quantity.value)) if figure.quantity else 0.0
