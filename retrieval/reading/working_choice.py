"""Which of the options to give, by fitted weights, and the evidence that it is right."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.reading.cells import Signs
from retrieval.reading.working_options import Option
from retrieval.text.subjects import short_name

_DECIDING = (
    "relevance",
    "all_held",
    "names_missing",
    "verbs_missing",
    "qualified",
    "narrower",
    "rest_alike",
    "label_unsaid",
    "header_unsaid",
    "sides",
    "prose_has_more",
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
    odds: dict[str, float] = {}
    for score, option in complete:
        odds[_digits(option)] = odds.get(_digits(option), 0.0) + math.exp(score - complete[0][0])
    likeliest = max(odds, key=odds.__getitem__)
    score, best = next(pair for pair in complete if _digits(pair[1]) == likeliest)
    # A note may print the figure in brackets, to subtract it.
    same = (
        o for s, o in complete if _digits(o) == likeliest and s > score - 2 and o.result and o.result.text[0] != "-"
    )
    best = next(same, best) if best.plan.operation == "give" else best
    names = [line.name for line in best.lines]
    lacking = [(s, o) for s, o in scored if not o.result and [line.name for line in o.lines] != names]
    # "Accumulated depreciation" does not stand in for a period that "Depreciation" lacks.
    is_another = best.signs["qualified"] or not best.signs["all_held"]
    if is_another and any(_is_named(option) and option.plan == best.plan for _, option in lacking):
        return None
    near = (o.lines[0].sheet.document.subject for s, o in complete if s > score - 2 and len(o.lines) == 1)
    plan, own = best.plan, best.signs
    signs = {name: own[name] for name in _DECIDING} | {
        "score": score,
        "share": odds[likeliest] / sum(odds.values()),
        "timeless": plan.operation == "give" and best.figures[0].time.is_dated and not plan.times.says_when,
        "worked_out": plan.operation != "give" and plan.over == "times",
        "periods": plan.operation == "list" and plan.over == "times",
        "rows": plan.over == "rows",
    }
    return Choice(best, signs, sorted({short_name(subject) for subject in near if subject}))


def _digits(option: Option) -> str:
    assert option.result is not None
    is_a_number = option.plan.operation not in ("list", "most", "least") and option.figures[0].quantity
    return re.sub(r"[^\d.;]", "", option.result.text) if is_a_number else option.result.text


def _is_named(option: Option) -> bool:
    return option.signs["all_held"] == option.signs["label_whole"] == 1
