import pytest

from retrieval.text.spellings import indexed_terms, query_weights


def best(query, texts, index=indexed_terms):
    held = [set(index(text)) for text in texts]
    weights = query_weights(query, lambda _: set().union(*held))
    scores = [sum(weights.get(term, 0) for term in each) for each in held]
    return [text for text, score in zip(texts, scores, strict=True) if score == max(scores) > 0]


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("2031-07-09", "on 9 July 2031", "on 2031-09-07"),
        ("July 2031", "on 09.07.2031", "in July"),
        ("Q2 2031", "the second quarter of 2031", "in 2031"),
        ("3400000", "some 3,400,000 eels", "3,400 eels"),
        ("3.4 million", "3400000 eels", "4.3 million eels"),
        ("coworker", "a co-worker", "a worker"),
        ("co-worker", "two coworkers", "a cow"),
        ("BA2490", "flight BA-2490", "flight BA-249"),
        ("BA 2490", "flight BA2490", "flight BA249"),
        ("F#", "in F#.", "in F."),
        ("C", "in C.", "in C++."),
        ("profit", "profit¹ rose", "loss"),
        ("106", "106 cells", "10⁶ cells"),
        ("m2", "40 m²", "40 m"),
        ("CO2", "less CO₂", "less CO"),
    ],
)
def test_a_query_finds_another_spelling(query, right, wrong):
    assert best(query, [right, wrong]) == [right]
