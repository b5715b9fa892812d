"""Which of the options to give, by fitted weights, and the evidence that it is right."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.reading.figures.meaning import Signs
from retrieval.reading.figures.options import Option
from retrieval.reading.figures.units import quantity_in
from retrieval.text.subjects import short_name

_MOST_COMPARED = 30
# In logits.
_NEAR = 2.0
_ROUNDING = 0.002
# The signs of an option that also bear on whether to give it. With the others, it did worse on pages left out.
_DECIDING = (
    *("relevance", "all_held", "words_held", "alone", "names_missing", "verbs_missing", "only_in_other_rows"),
    *("nouns_missing", "qualified", "rest_alike", "label_unsaid", "header_unsaid"),
)


class Choice(NamedTuple):
    option: Option
    # The evidence that it is right, for the decision to give it.
    signs: Signs
    # Subjects that the question does not choose between.
    subjects: Sequence[str]


def choose(found: Sequence[Option], weights: Mapping[str, float]) -> Choice | None:
    """The likeliest result. Options that come to the same one add their odds, as when a note repeats a statement."""
    scored = [(sum(weights.get(name, 0.0) * value for name, value in o.signs.items()), o) for o in found]
    complete = sorted((pair for pair in scored if pair[1].result), key=lambda pair: -pair[0])
    if not complete:
        return None
    agreeing: list[list[tuple[float, Option]]] = []
    for pair in complete[:_MOST_COMPARED]:
        if group := next((group for group in agreeing if _agree(group[0][1], pair[1])), None):
            group.append(pair)
        else:
            agreeing.append([pair])
    odds = [sum(math.exp(score - complete[0][0]) for score, _ in group) for group in agreeing]
    likeliest = agreeing[odds.index(max(odds))]
    score, best = likeliest[0]
    # A note may repeat the figure in brackets, to subtract it. The statement that comes first has its own sign.
    first = min((o for s, o in likeliest if s > score - _NEAR), key=lambda o: o.figures[0].passage.position)
    if best.plan.operation == "give" and best.figures[0].text.startswith("-"):
        best = first
    # "Online sales" are not the line "Sales".
    if best.signs["narrower"] and best.plan.operation != "list":
        return None
    names = [line.name for line in best.lines]
    lacking = [(s, o) for s, o in scored if not o.result and [line.name for line in o.lines] != names]
    # "Accumulated depreciation" does not stand in for a period that "Depreciation" lacks.
    is_another = best.signs["qualified"] or not best.signs["all_held"]
    if is_another and any(_is_named(option) and option.plan == best.plan for _, option in lacking):
        return None
    near = (o.lines[0].sheet.document.subject for s, o in complete if s > score - _NEAR and len(o.lines) == 1)
    plan, own = best.plan, best.signs
    signs = {name: own[name] for name in _DECIDING} | {
        "share": max(odds) / sum(odds),
        "timeless": plan.operation == "give" and not plan.times.says_when and _has_other_times(best),
        "periods": plan.operation == "list" and plan.over == "times",
        "rows": plan.over == "rows",
    }
    return Choice(best, signs, sorted({short_name(subject) for subject in near if subject}))


def _agree(one: Option, other: Option) -> bool:
    """But for the sign, and for rounding: a summary in millions repeats a statement in thousands."""
    assert one.result and other.result
    first, second = quantity_in(one.result.text), quantity_in(other.result.text)
    if not (first and second) or one.plan.operation in ("list", "most", "least"):
        return one.result.text == other.result.text
    is_rounded = first.scale != second.scale and math.isclose(abs(first.value), abs(second.value), rel_tol=_ROUNDING)
    return is_rounded or abs(first.number) == abs(second.number)


def _has_other_times(option: Option) -> bool:
    """A report's own figure needs no date, if its line has just the words of the question."""
    figure, document = option.figures[0], option.figures[0].sheet.document
    is_exact = option.signs["words_held"] == 1 and not option.signs["label_unsaid"]
    is_own = document.subject and document.period_end and (not figure.time.months or is_exact)
    return figure.time.is_dated and len(option.lines[0].figures) > 1 and not is_own


def _is_named(option: Option) -> bool:
    return option.signs["all_held"] == 1 and not option.signs["label_unsaid"]
