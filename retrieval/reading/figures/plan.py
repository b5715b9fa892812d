"""What a question wants done with figures. "Average" may be an operation or a row's name: each gives a plan."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from retrieval.reading.figures.times import Times, read_times
from retrieval.reading.figures.units import Quantity, quantity_in
from retrieval.text.keys import word_lists
from retrieval.text.language import word_groups
from retrieval.text.numbers import find_amounts
from retrieval.text.words import terms, tokens

type Operation = Literal[
    "give", "change", "movement", "growth", "average", "total", "ratio", "percent", "most", "least", "list"
]

WORDS = {
    name: frozenset(token.term for token in tokens(" ".join(words))) for name, words in word_lists("arithmetic").items()
}
ASKING = word_lists("arithmetic")["asking"]
MOVES = ("change", "movement", "growth")
_SUMS = (*MOVES, "percent", "average", "total", "ratio", "proportion")
_NOT_FOR_A_FIGURE = re.compile(
    r"\b(?:why|reasons?|explain|describe|define|how (?!many|much|long|large|big|high|fast|far|deep|tall|old))"
    r"|^(?:is|are|was|were|do|does|did|has|have|can|may|will|should)\b",
    re.IGNORECASE,
)
_FOR_PERIODS = re.compile(
    r"\b(?:which|what|(how many))(?: of the)?(?: fiscal| financial)? "
    r"(?:year|period|quarter|month|FY)(\(s\)|s\b|\b)['’]?",
    re.I,
)
_FOR_A_MEANING = re.compile(r"what (?:is|are) (?!the )(?!.*(?:['’]s?|\bof|\bin|\bfor) )", re.IGNORECASE)
_FOR_ROWS = re.compile(r"\b(?:which|what|(how many))\b", re.IGNORECASE)
_GIVEN = re.compile(
    r"\b(?:is|are|was|were) .+ ((?:provided|given|reported|recorded|disclosed|calculated)(?: in| for)?)$"
)
_KIND = re.compile(
    r"\b(?:which|what|(how many)) (?!is |was |are |were )(\w+(?: [a-z]+)??) "
    r"(?=(?:is|was|were|ha[sd]|have|did|of|\w+ed|the)\b|$)",
    re.I,
)
_RANKS = {"second": 1, "third": 2, "fourth": 3}
_AND = r" and | versus | vs\.? "
# What may stand between two operands. After those of `_WHOLE_FIRST` comes the part.
_JOINTS: dict[Operation, str] = {
    "change": rf"{_AND}| than | (?:as )?compared (?:to|with) |\0(?<=\w \0)",
    "ratio": r" to | over | and | out of | in ",
    "percent": r" to | over | out of | in |\0(?= of )",
    "give": " and ",
    "total": _AND,
    "average": _AND,
    "most": " or ",
    "least": " or ",
}
_WHOLE_FIRST = r" (?:is|are|was|were|came|comes?|did|does) "
_NAME = re.compile(r"\b[a-z]?[A-Z][\w&]*(?: [A-Z][\w&]*)*(?:['’]s?)?")
_MOST_SPLITS = 4
# In characters: "increase / (decrease)" is one operation.
_TOGETHER = 6


class Plan(NamedTuple):
    operation: Operation
    # What to look for: one line, or one for each of two sides.
    phrases: tuple[str, ...]
    times: Times
    # What the operands differ in.
    over: Literal["times", "sides", "rows"] = "times"
    # Lists of arithmetic whose words are taken for part of the line's name.
    kept: frozenset[str] = frozenset()
    # For "most" and "least": the amount to pass, or how many places to go down the ranking.
    limit: Quantity | None = None
    rank: int = 0
    counts: bool = False
    # What the rows are: the "region" of "Which region sold most?".
    kind: str = ""
    # The name of a ratio whose formula gave the phrases.
    named: str = ""
    # What is worked out for each side first, over the times.
    inner: Operation | None = None


def plans_for(text: str) -> list[Plan]:
    """None for a question that no figure answers."""
    text = re.sub(r"(?i)\bnon-", "non", text).replace("%", " percent ").strip(" ?.")
    if _NOT_FOR_A_FIGURE.search(text):
        return []
    if periods := _FOR_PERIODS.search(text):
        return list(_over_periods(text.replace(periods[0], " ", 1), bool(periods[1]), bool(periods[2])))
    times = read_times(text)
    if _FOR_A_MEANING.match(text) and not times.each:
        return []
    words = _words(times.rest)
    said = [name for name in _SUMS if name in words]
    if re.search(r"(?i)\bhow (?:much|many)\b.* (?:than|compared)\b", text) and words.keys() & {"most", "least"}:
        said, words = ["change", *said], words | {"change": words.get("most") or words["least"]}
    elif rows := list(_over_rows(times, words)):
        return rows
    said, of_sums = list(dict.fromkeys(said)), list(_of_sums(times, words))
    # In "the change in exchange differences", the first is the operation and the second is the name.
    twice = {name for name in said if words[name][-1][0] - words[name][0][1] > _TOGETHER}
    words |= {name: words[name][:1] for name in twice}
    once = [name for name in said if name not in twice - {"total"}]
    choices = [frozenset(kept) for count in range(len(once) + 1) for kept in combinations(once, count)]
    if re.search(r"(?i)\bpercent\w* +(?:change|increase|decrease|growth)", text):
        choices = [kept for kept in choices if ("percent" in kept) == bool(kept & set(MOVES))]
    plans = [plan for kept in choices for plan in _sums(times, {n: words[n] for n in said if n not in kept}, kept)]
    return list(dict.fromkeys([*plans, *_named_ratios(times, set(said)), *of_sums]))


def _words(text: str) -> dict[str, list[tuple[int, int]]]:
    """Where the words of each list stand."""
    places: dict[str, list[tuple[int, int]]] = {}
    for token in tokens(text):
        for name, listed in WORDS.items():
            if token.term in listed and not text[: token.start].lower().endswith(("weighted ", "weighted-")):
                places.setdefault(name, []).append((token.start, token.end))
    if share := re.search(r"(?i)(?<=what )share\b|(?<=the )share(?= of )|(?<=as a )share\b", text):
        places.setdefault("percent", []).append(share.span())
    return places


def _without(text: str, places: list[tuple[int, int]], mark: str = " ") -> str:
    for start, end in sorted(set(places), reverse=True):
        text = f"{text[:start]}{mark}{text[end:]}"
    return text


def _sums(times: Times, used: dict[str, list[tuple[int, int]]], kept: frozenset[str]) -> Iterator[Plan]:
    if len(used) > 1 and "total" in used:
        return
    operation = _operation(set(used), times.text)
    marked = _without(times.rest, [place for places in used.values() for place in places], "\0")
    if operation is None or (operation == "total" and re.search(r"(?i)\brespective", marked)):
        return
    plan = Plan(operation, (_plain(marked),), times, kept=kept - {"total"})
    # With "between" left over, the difference is not one of time.
    has_sides = re.search(r"(?i)\bbetween .+ and |\bthan\b", marked)
    if len(times.each) > 1 or (operation in ("give", "average", *MOVES) and not has_sides):
        yield plan
    if len(times.each) < 2:
        yield from _sides(plan, marked)


def _of_sums(times: Times, words: dict[str, list[tuple[int, int]]]) -> Iterator[Plan]:
    """ "The difference between the average rent and the average wages"."""
    inners: tuple[Operation, ...] = ("average", "total")
    for inner in inners:
        if {"change", inner} <= words.keys() and (len(times.each) > 1 or (inner == "average" and not times.each)):
            marked = _without(times.rest, [*words["change"][:1], *words[inner]], "\0")
            yield from _sides(Plan("change", (), times, inner=inner), marked) if "between" in marked else ()


def _operation(used: set[str], text: str) -> Operation | None:
    """None where there are two."""
    moves = used & set(MOVES)
    if moves and used - moves <= {"percent"}:
        is_relative = used & {"percent", "growth"} and not re.search(r"(?i)\bpoints?\b|\babsolute", text)
        return "growth" if is_relative else "movement" if moves == {"movement"} and "/" not in text else "change"
    if "percent" in used and used <= {"percent", "ratio", "proportion"}:
        return "percent"
    alone: dict[str, Operation] = {"average": "average", "total": "total", "ratio": "ratio", "proportion": "ratio"}
    return "give" if not used else alone.get(used.pop()) if len(used) == 1 else None


def _sides(plan: Plan, marked: str) -> Iterator[Plan]:
    """One plan for each place where the second operand may begin. What stands before both holds for both."""
    if plan.operation not in _JOINTS or (plan.operation == "give" and "respective" not in marked):
        return
    opening = re.search(r"(?i)\bbetween |[,:] (?=[^,]* or )|^[^\0]*, wh\w+ |^(?:what|how)[^\0]{0,16}\0", marked)
    opening = re.search(r"(?i)\bbetween ", marked) or opening
    shared, rest = (marked[: opening.end()], marked[opening.end() :]) if opening else ("", marked)
    is_a_share = plan.operation in ("percent", "ratio") and re.match(r"(?i)what \0", marked)
    joints = list(re.finditer(_WHOLE_FIRST if is_a_share else _JOINTS[plan.operation], rest))
    for joint in joints[:_MOST_SPLITS]:
        sides = [rest[: joint.start()], rest[joint.end() :]][:: -1 if is_a_share else 1]
        if all(terms(" ".join(set(side.lower().split()) - ASKING)) for side in sides):
            whole = (_completed(side, other) for side, other in zip(sides, sides[::-1], strict=True))
            yield plan._replace(phrases=tuple(_plain(f"{shared} {side}") for side in whole), over="sides")


def _completed(side: str, other: str) -> str:
    """A bare name takes the other side's words, as the first does in "Fjord's and Tundra's sales"."""
    names = list(_NAME.finditer(other))
    if terms(_NAME.sub("", side)) or not names or not terms(_NAME.sub("", other)):
        return side
    return f"{other[: names[-1].start()]}{side.strip()}{other[names[-1].end() :]}"


def _over_periods(text: str, counts: bool, is_plural: bool) -> Iterator[Plan]:
    """ "In which year was rent higher?", "How many years was it over $5 million?", "Which years are shown?"."""
    if passing := _passing(text):
        yield passing._replace(counts=counts)
        return
    times = read_times(text)
    words = _words(times.rest)
    if (extreme := _extreme(times, words)) and not counts and " than " not in text:
        yield extreme
    elif is_plural and (shown := words.get("shown") or [found.span(1) for found in _GIVEN.finditer(times.rest)]):
        yield Plan("list", (_plain(_without(times.rest, shown)),), times, counts=counts)


def _passing(text: str) -> Plan | None:
    """For "over $5 million" and its like."""
    limit = next((amount for amount in reversed(find_amounts(text)) if _ends_in_comparison(text[: amount.start])), None)
    if limit is None:
        return None
    before, _, word = text[: limit.start].removesuffix("than ").rstrip().rpartition(" ")
    after = text[limit.end :]
    # "Thousands" is no scale in running text, but is one here.
    plural = re.match(r" (thousand|million|billion)s\b", after)
    stated = quantity_in(f"{text[limit.start : limit.end]} {plural[1] if plural else ''}".strip())
    times = read_times(f"{before} {after[plural.end() if plural else 0 :]}")
    return stated and Plan("most" if "most" in _words(word) else "least", (_plain(times.rest),), times, limit=stated)


def _ends_in_comparison(text: str) -> bool:
    return bool(_words(text.removesuffix("than ").rstrip().rpartition(" ")[2]).keys() & {"most", "least"})


def _over_rows(times: Times, words: dict[str, list[tuple[int, int]]]) -> Iterator[Plan]:
    """ "Which region sold most?", "Which is larger, rent or wages?", "What are the components of inventory?"."""
    text, asking = times.rest, _FOR_ROWS.search(times.rest)
    if asking is None:
        return
    passing, extreme = _passing(times.text), _extreme(times, words)
    if extreme and " or " in text and not passing:
        yield from _sides(extreme, extreme.phrases[0])
    elif (plan := passing or extreme) and (kind := _KIND.search(f"{plan.phrases[0]} ")) and (passing or not kind[1]):
        phrase = plan.phrases[0].replace(kind[2], "", 1)
        yield plan._replace(over="rows", phrases=(phrase,), kind=kind[2], counts=bool(kind[1]))
    elif parts := [(a, b) for a, b in words.get("parts", ()) if text[b - 1] == "s" and a - asking.end() < 25]:
        phrase = _plain(_without(text, [parts[0], *words.get("shown", ())]))
        yield Plan("list", (phrase,), times, "rows", counts=bool(asking[1]), kind=text[slice(*parts[0])])


def _extreme(times: Times, words: dict[str, list[tuple[int, int]]]) -> Plan | None:
    operations: tuple[Operation, ...] = ("most", "least")
    for operation in operations:
        for start, end in words.get(operation, ()):
            # "Over" and "under" compare only before an amount.
            if re.search(r"(?i)(?<!ov)(?<!und)er$|st$|re$|ss$|top", times.rest[start:end]):
                before = re.search(rf"(?:({'|'.join(_RANKS)})[ -])?$", times.rest[:start])
                assert before is not None
                phrase = _plain(_without(times.rest, [(before.start(), end)]))
                kept = frozenset(words.keys() & set(_SUMS) - {"total"})
                return Plan(operation, (phrase,), times, kept=kept, rank=_RANKS.get(before[1], 0))
    return None


def _named_ratios(times: Times, said: set[str]) -> Iterator[Plan]:
    for name, *sides in word_groups("ratios"):
        if name in times.rest.lower() and said <= {"ratio", "percent"} and len(times.each) < 2:
            phrases = tuple(_plain(re.sub(rf"(?i){name}( ratio| percent\w*)?", side, times.rest)) for side in sides)
            yield Plan("ratio" if name.endswith("ratio") else "percent", phrases, times, "sides", named=name)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"\0|\(\s*\0?\s*\)|(?<!\w)/", " ", text).split())
