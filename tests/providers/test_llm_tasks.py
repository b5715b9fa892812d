import pytest

from retrieval.errors import ProviderError
from retrieval.providers.llm_tasks import (
    decompose,
    expand_query,
    pick_facts,
    rank_passages,
    split_question,
    suggest_grade,
)
from retrieval.records.graph import SubQueries

FACTS = ["Price signals quality.", "Cost sets a floor.", "Demand sets a ceiling."]


def test_a_question_splits_into_distinct_entities_and_topics(server, llm):
    server.queue({"entities": ["Price", " price ", "", "?", "brand\nequity"], "topics": ["what buyers pay for"]})
    assert split_question(llm, "Does price affect brand equity?") == SubQueries(
        entities=("Price", "brand equity"), topics=("what buyers pay for",)
    )
    assert server.requests[0].data == {"question": "Does price affect brand equity?"}


def test_repeated_and_impossible_picks_are_ignored(server, llm):
    server.queue({"picks": [2, 2, 3, -1, 0, 1]})
    assert pick_facts(llm, "What limits a price?", FACTS, 2) == [2, 0]
    assert server.requests[0].data["facts"][2] == {"id": 2, "text": FACTS[2]}


def test_nothing_to_choose_from_costs_no_call(server, llm):
    assert pick_facts(llm, "price", [], 3) == rank_passages(llm, "price", []) == []
    assert server.requests == []


def test_ratings_return_to_their_passages_across_calls(server, llm):
    server.respond = lambda request: {
        "ratings": [{"id": item["id"], "relevance": int(item["text"])} for item in reversed(request.data["passages"])]
    }
    assert rank_passages(llm, "price", [str(n % 11) for n in range(30)]) == [n % 11 / 10 for n in range(30)]
    assert len(server.requests) == 2


def test_an_expansion_leaves_out_the_query(server, llm):
    server.queue({"queries": ["crm", "customer relationship management"]})
    assert expand_query(llm, "CRM") == ["customer relationship management"]


def test_sub_questions_keep_their_order_and_are_bounded(server, llm):
    server.queue({"queries": list("gfedcba")})
    assert decompose(llm, "Why?") == list("gfedc")


def test_a_grade_comes_with_its_reason(server, llm):
    server.queue({"reason": "It gives the floor only. ", "grade": 2})
    assert suggest_grade(llm, "What limits a price?", "Both limits", FACTS[1]) == (2, "It gives the floor only.")
    assert server.requests[0].data["need"] == "Both limits"


@pytest.mark.parametrize(
    ("task", "arguments", "reply", "cause"),
    [
        (split_question, (), {"entities": [" "], "topics": []}, "no entity"),
        (pick_facts, (FACTS, 2), {"picks": [7]}, "picked none"),
        (rank_passages, (FACTS,), {"ratings": [{"id": 0, "relevance": 5}, {"id": 1, "relevance": 50}]}, "2 of 3"),
        (decompose, (), {"queries": []}, "no sub-question"),
        (suggest_grade, ("", "text"), {"reason": "", "grade": 4}, "grade 4"),
    ],
)
def test_an_unusable_reply_is_an_error(server, llm, task, arguments, reply, cause):
    server.queue(reply)
    with pytest.raises(ProviderError, match=cause):
        task(llm, "price", *arguments)
