"""Keywords, reuse, and what is left when a step fails."""

import pytest

from retrieval import HoplightError, Settings, ground
from tests.llm_server import MALFORMED, llm_server
from tests.sql.databases import create, stored

QUESTION = "Which gold customers bought a Dawn Flask?"


def found(*pairs):
    return [{"text": text, "confidence": confidence} for text, confidence in pairs]


@pytest.fixture
def server():
    with llm_server() as server:
        yield server


def test_local_keywords_are_unique_and_in_order(ask):
    grounding = ask(
        "sample",
        'List gold customers of Tern Outdoor, and customers who paid 29.5 for "the big one"',
        "paid means list_price",
        ["Only in Munich"],
    )
    assert [(keyword.text, keyword.origin) for keyword in grounding.keywords] == [
        *((text, "question") for text in ("gold", "customers", "Tern Outdoor", "paid", "29.5", "the big one")),
        ("list_price", "hint"),
        ("Munich", "conversation"),
    ]
    assert [entity.text for entity in grounding.entities] == ["gold", "Tern Outdoor", "29.5", "the big one", "Munich"]
    confidence = {keyword.text: keyword.confidence for keyword in grounding.keywords}
    assert 1 >= confidence["the big one"] > confidence["Tern Outdoor"] > confidence["customers"] > 0


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_one_llm_call_gives_both_and_is_not_repeated(settings, server, provider):
    with_llm = server.settings(provider, home=settings.home)
    keywords, entities = found(("salary", 0.7), ("wizard", 0.9), ("Wizard", 0.2)), found(("Head of Retail", 0.8))
    server.queue({"keywords": keywords, "entities": entities})
    first = ground("sample", "What does the wizard get?", "a hint", ["one", "two"], settings=with_llm)
    again = ground("sample", "what does the wizard get", "a hint", ["one", "two"], settings=with_llm)

    assert [request.data for request in server.requests] == [
        {"question": "What does the wizard get?", "hint": "a hint", "conversation": ["one", "two"]}
    ]
    assert [(keyword.text, keyword.confidence) for keyword in first.keywords] == [("wizard", 0.9), ("salary", 0.7)]
    assert stored(first)[0] == ("employee", "job_title", "Head of Retail")
    assert "salary" in [column.column for column in first.columns[:2]]
    assert (again.reused, again.values, again.question) == (True, first.values, "what does the wizard get")


@pytest.mark.parametrize(
    "reply", [MALFORMED, {"keywords": [], "entities": []}, {"keywords": found(("gold", 7)), "entities": []}]
)
def test_a_failed_llm_is_told_of_and_asked_again(settings, server, reply):
    server.queue(reply, reply)
    results = [ground("sample", QUESTION, settings=server.settings("gemini", home=settings.home)) for _ in range(2)]
    assert len(server.requests) == 2
    for grounding in results:
        assert list(grounding.failed) == ["keywords"]
        assert grounding.notices[0].startswith("The LLM failed, so keywords were found locally.")
        assert [entity.text for entity in grounding.entities] == ["gold", "Dawn Flask"]


def test_without_the_embedder_spelling_still_works(settings, tmp_path):
    grounding = ground("sample", QUESTION, settings=Settings(home=settings.home, embedding_model=str(tmp_path)))
    assert list(grounding.failed) == ["meaning"]
    assert (grounding.values[0].value, len(grounding.tables)) == ("Dawn Flask", 4)


@pytest.mark.parametrize(
    ("step", "function", "tables", "has_values"),
    [
        ("values", "match_values", {"store"}, False),
        ("context", "search_schema", {"brand"}, True),
        ("joins", "join_paths", {"store", "brand"}, True),
    ],
)
def test_when_one_step_fails_the_others_return(ask, monkeypatch, step, function, tables, has_values):
    monkeypatch.setattr(f"retrieval.sql.grounding.{function}", lambda *_: 1 / 0)
    grounding = ask("sample", "Which stores have Northlight Works?")
    assert grounding.failed == {step: "ZeroDivisionError: division by zero"}
    assert (set(grounding.tables), bool(grounding.values)) == (tables, has_values)
    assert grounding.columns and grounding.keywords and "failed" in grounding.notices[0]


def test_only_a_nearly_identical_question_is_reused(ask, tmp_path):
    script = (
        "CREATE TABLE film (title, land); INSERT INTO film VALUES ('The Thing', 'US'), ('Thing', 'IT'), ('Up', 'FR');"
    )
    path = create(tmp_path / "films.db", script)
    same = [
        "List the films in FR over 200",
        "list films in FR  over 200.",
        "Could you please list the Films in FR over 200?",
    ]
    assert [ask(path, question).reused for question in same] == [False, True, True]
    different = [
        "List the films in US over 200",
        "List the films in FR over 300",
        "List the films in FR over 2.00",
        "List the films in FR over -200",
        "List the films in FR under 200",
        "List the films not in FR over 200",
        "Who made Thing?",
        "Who made the Thing?",
        "Was it made in IT?",
        "Was it made in it?",
    ]
    assert [question for question in different if ask(path, question).reused] == []
    assert not ask(path, same[0], "a hint").reused
    assert not ask(path, same[0], conversation=["before"]).reused


@pytest.mark.parametrize(("question", "told"), [(" \n", "is empty"), ("x" * 10_001, "the limit is 10,000")])
def test_an_unusable_question_is_refused(ask, question, told):
    with pytest.raises(HoplightError, match=told):
        ask("sample", question)
