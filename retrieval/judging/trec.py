"""Lines of TREC runs and qrels."""

from collections.abc import Iterable, Mapping

from retrieval.records.search import SearchResult

_SCORE_STEP = 1e-6


def run_lines(query_id: str, result: SearchResult) -> list[str]:
    scored = ((hit.external_id or hit.id, hit.score) for hit in result.hits)
    return ranking_lines(query_id, scored, f"hoplight-{result.strategy}")


def ranking_lines(query_id: str, scored: Iterable[tuple[str, float]], tag: str) -> list[str]:
    ranked = enumerate(falling(scored).items(), 1)
    return [f"{token(query_id)} Q0 {id_} {rank} {score:.6f} {token(tag)}" for rank, (id_, score) in ranked]


def falling(scored: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each id once. Scores fall strictly, because evaluation tools ignore the rank and break ties by id."""
    scores, ceiling = dict[str, float](), float("inf")
    for id_, score in scored:
        if token(id_) not in scores:
            scores[token(id_)] = ceiling = min(round(score, 6), ceiling - _SCORE_STEP)
    return scores


def qrels_lines(grades: Mapping[str, Mapping[str, int]]) -> list[str]:
    return [
        f"{token(question_id)} 0 {token(label)} {grade}"
        for question_id, labels in grades.items()
        for label, grade in labels.items()
    ]


def token(id_: str) -> str:
    """White space separates the columns."""
    return "%20".join(id_.split())
