"""BM25 as an inner product: saturated term frequencies on the text, IDF on the query.

Milvus Lite's built-in BM25 takes IDF from each segment, so one text scores differently from day to day.
"""

import math
import zlib
from collections import Counter
from collections.abc import Container, Mapping, Sequence

K1 = 1.2
B = 0.75

# Constants, not averages of the library, so that a stored weight never depends on what else was added.
AVERAGE_LENGTHS = {"content": 100, "title": 6, "tags": 4, "sentence": 16, "name": 2}

SparseVector = dict[int, float]


def term_weights(terms: Sequence[str], average_length: float, only: Container[str] | None = None) -> dict[str, float]:
    counts, length = Counter(terms if only is None else filter(only.__contains__, terms)), len(terms) / average_length
    return {term: saturated(count, length) for term, count in counts.items()}


def saturated(count: int, relative_length: float = 1.0) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_length))


def idf(passages_with_term: int, passages: int) -> float:
    return math.log(1 + (passages - passages_with_term + 0.5) / (passages_with_term + 0.5))


def in_field(field: str, weights: Mapping[str, float]) -> dict[str, float]:
    """The same weights on terms that match in this field alone."""
    return {f"{field}:{term}": weight for term, weight in weights.items()}


def inner_product(query: Mapping[str, float], text: Mapping[str, float]) -> float:
    return sum(weight * text[term] for term, weight in query.items() if term in text)


def sparse_vector(weights: Mapping[str, float]) -> SparseVector:
    """Milvus wants numbered dimensions, below 2**32 - 1, and at least one."""
    vector = {zlib.crc32(term.encode()) % (2**32 - 2) + 1: weight for term, weight in weights.items()}
    return vector or {0: 1.0}
