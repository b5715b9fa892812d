"""How far judges agree, beyond what chance would give."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

from retrieval.judging.ledger import Ledger
from retrieval.records.grading import Agreement, Case, PairAgreement, Review
from retrieval.records.judging import JudgeRole

PEOPLE = "people"


def review(ledger: Ledger) -> Review:
    return ledger.derived("review", lambda: Review(_judges(ledger), agreement(ledger), disagreements(ledger.cases)))


def agreement(ledger: Ledger) -> Agreement:
    units: list[list[int]] = []
    people: dict[tuple[str, str], list[tuple[int, int]]] = {}
    models: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for case in ledger.cases:
        if len(case.judgments) < 2:
            continue
        if len(grades := case.grades("person")) > 1:
            units.append(list(grades.values()))
        for first, second in combinations(sorted(grades), 2):
            people.setdefault((first, second), []).append((grades[first], grades[second]))
        if (combined := case.grade()) is not None:
            for model, grade in case.grades("model").items():
                models.setdefault((model, PEOPLE), []).append((grade, combined))
    return Agreement(len(units), ordinal_alpha(units), _pairs(people), _pairs(models))


def disagreements(cases: Iterable[Case]) -> list[Case]:
    """Where people's grades differ, the widest gap first; and all that was ever settled. Stale text is left out."""
    live = (case for case in cases if not case.place.is_stale)
    found = (c for c in live if (len(c.judgments) > 1 and c.gap) or any(j.role == "settled" for j in c.judgments))
    return sorted(found, key=lambda case: (-case.gap, case.question_id, case.place.target))


def weighted_kappa(pairs: Sequence[tuple[int, int]]) -> float | None:
    """Cohen's kappa with quadratic weights. None where both judges only ever gave one and the same grade."""
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    by_chance = sum(m * n * (a - b) ** 2 for a, m in firsts.items() for b, n in seconds.items())
    return 1 - len(pairs) * sum((a - b) ** 2 for a, b in pairs) / by_chance if by_chance else None


def ordinal_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's alpha. A unit is the grades of one item, from any number of judges."""
    coincidences: dict[tuple[int, int], float] = {}
    totals: Counter[int] = Counter()
    for unit, repeats in Counter(tuple(sorted(unit)) for unit in units if len(unit) > 1).items():
        for grade in unit:
            totals[grade] += repeats
        for pair in permutations(unit, 2):
            coincidences[pair] = coincidences.get(pair, 0.0) + repeats / (len(unit) - 1)

    def distance(a: int, b: int) -> float:
        between = sum(count for grade, count in totals.items() if min(a, b) <= grade <= max(a, b))
        return (between - (totals[a] + totals[b]) / 2) ** 2

    by_chance = sum(m * n * distance(a, b) for a, m in totals.items() for b, n in totals.items())
    observed = sum(count * distance(a, b) for (a, b), count in coincidences.items())
    return 1 - (totals.total() - 1) * observed / by_chance if by_chance else None


def _judges(ledger: Ledger) -> dict[tuple[str, JudgeRole], dict[str, int]]:
    judges: dict[tuple[str, JudgeRole], dict[str, int]] = {}
    counts = Counter((j.judge, j.role, j.status) for case in ledger.cases for j in case.judgments)
    for (judge, role, status), count in sorted(counts.items()):
        judges.setdefault((judge, role), {"graded": 0})[status] = count
    return judges


def _pairs(graded: dict[tuple[str, str], list[tuple[int, int]]]) -> list[PairAgreement]:
    return [
        PairAgreement(*names, len(pairs), sum(a == b for a, b in pairs) / len(pairs), weighted_kappa(pairs))
        for names, pairs in sorted(graded.items())
    ]
