"""Answers streamed through both providers' real SDKs, from a loopback server."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from retrieval import AnswerOptions, Filters, HoplightError, Library, Turn
from retrieval.stores.schema import FORMAT
from tests.llm_server import BAD_KEY, KEY, RATE_LIMITED, Reply, llm_server

QUESTION = "What is greenwashing?"
EVIDENCE = "Greenwashing is the practice of claiming an environmental virtue"
WRITTEN = "It is a false claim of virtue [1]. It erodes trust [1]."
NAIVE = AnswerOptions(mode="naive")
STEPS = {"entities": ["greenwashing"], "topics": ["false claims"], "picks": [0], "question": QUESTION}


@pytest.fixture
def server():
    with llm_server() as running:
        running.skips_reading = True
        running.respond = lambda request: WRITTEN if request.is_stream else STEPS
        yield running


@pytest.fixture(params=["gemini", "openai"])
def library(request, sample, server):
    settings = server.settings(request.param, home=sample.resources.settings.home, llm_retries=1)
    with Library(sample.name, settings) as opened:
        yield opened


def test_references_come_first_then_pieces_then_the_checked_answer(library, server):
    stream = library.ask_stream(QUESTION)
    assert EVIDENCE in stream.references[0].content
    assert not any(request.is_stream for request in server.requests)
    pieces, answer = list(stream), stream.answer()
    assert len(pieces) == len(WRITTEN.split())
    assert "".join(pieces) == answer.response == WRITTEN
    assert [reference.number for reference in answer.references if reference.cited] == [1]
    assert (answer.flags, answer.quotations, answer.notices) == ((), (), ())
    assert (answer.keywords.low_level, answer.keywords.high_level) == (("greenwashing",), ("false claims",))
    assert sum(not request.is_stream and "topics" in request.fields for request in server.requests) == 1


def test_documents_and_wishes_travel_as_data(library, server):
    options = AnswerOptions(mode="naive", response_type="Bullet points", user_prompt="Be terse")
    stream = library.ask_stream(QUESTION, options=options)
    stream.answer()
    (request,) = server.requests
    assert EVIDENCE in request.data["passages"][0]
    assert (request.data["format"], request.data["wishes"]) == ("Bullet points", "Be terse")
    assert "reenwashing" not in request.instructions
    assert stream.prompt.startswith(request.instructions)
    assert request.data["passages"][0] in stream.prompt


def test_the_graph_search_that_follows_is_the_answers_own(library, server):
    history, filters = [Turn(role="user", content="Tell me of greenwashing")], Filters(books="Brands and Loyalty")
    answer = library.ask("meaning?", filters, history=history)
    assert answer.rewritten_question == QUESTION
    assert server.requests[0].data["conversation"] == [{"role": "user", "content": "Tell me of greenwashing"}]
    asked = len(server.requests)
    trace = library.graph(answer.rewritten_question, filters)
    assert len(server.requests) == asked
    assert answer.context.paths == tuple(fact for fact in trace.facts if fact.kind == "local") != ()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("It is a false", finish="cut"), "broke off"),
        (Reply("It is a false", finish="unfinished"), "broke off"),
        (Reply("It is a false", finish="error"), "did not finish"),
        (Reply("It is a false", finish="length"), "truncated"),
        (Reply(finish="blocked"), "blocked"),
        (Reply(finish="refused"), "blocked"),
        (Reply("I cannot help with that."), "cites no passage"),
        (Reply(""), "empty"),
        (RATE_LIMITED, "rate limit"),
        (BAD_KEY, "refused the API key"),
    ],
)
def test_the_evidence_reaches_the_user_whatever_the_llm_does(library, server, reply, cause):
    server.respond = lambda request: reply
    stream = library.ask_stream(QUESTION, options=NAIVE)
    text, answer = "".join(stream), stream.answer()
    assert text == answer.response
    assert answer.written == (reply.content or "" if reply.status == 200 else "")
    assert text.startswith(answer.written)
    assert EVIDENCE in text
    assert EVIDENCE in stream.references[answer.quotations[0].number - 1].content
    (notice,) = answer.notices
    assert cause in notice
    assert KEY not in notice
    assert len(server.requests) == (2 if reply is RATE_LIMITED else 1)


def test_a_rate_limit_that_passes_is_waited_out(library, server):
    server.queue(RATE_LIMITED)
    answer = library.ask(QUESTION, options=NAIVE)
    assert (answer.response, answer.notices) == (WRITTEN, ())


def test_with_every_call_failing_each_step_is_done_locally(library, server):
    server.respond, server.skips_reading = lambda request: RATE_LIMITED, False
    answer = library.ask("What does it erode?", history=[Turn(role="user", content=QUESTION)])
    assert answer.rewritten_question == "What does greenwashing erode?"
    assert "erodes brand trust" in answer.response
    assert {"Planning", "Reading", "Splitting", "The"} <= {
        notice.split()[0] for notice in answer.notices if "429" in notice
    }


def test_thinking_aloud_is_dropped_and_bad_citations_are_flagged(library, server):
    server.queue("<think> Let me see. </think> It is a claim [1]. It is old. It is new [999].")
    answer = library.ask(QUESTION, options=NAIVE)
    assert answer.response.startswith("It is a claim")
    assert [flag.problem for flag in answer.flags] == ["no citation", "unknown citation"]


def test_the_llm_may_say_that_the_library_does_not_cover_it(library, server):
    server.queue("The library does not cover this question.")
    answer = library.ask("Who won the 1998 World Cup?", options=NAIVE)
    assert (answer.covered, answer.flags, answer.quotations) == (False, (), ())
    assert not library.ask(QUESTION, Filters(authors="Nobody")).covered
    assert len(server.requests) == 1


def test_bypass_asks_the_llm_alone(library, server):
    server.queue("Paris.", BAD_KEY)
    answer = library.ask("The capital of France?", options=AnswerOptions(mode="bypass"))
    assert (answer.response, answer.references, answer.flags) == ("Paris.", (), ())
    assert server.requests[0].data == {"question": "The capital of France?"}
    with pytest.raises(HoplightError, match="API key"):
        library.ask("And of Spain?", options=AnswerOptions(mode="bypass"))


@pytest.mark.parametrize("how", ["closed", "dropped"])
def test_a_stream_holds_no_read_and_can_be_abandoned_from_another_thread(library, sample, server, how):
    server.queue(Reply("It is", finish="endless"))
    stream = library.ask_stream(QUESTION, options=NAIVE)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(next, stream).result() == "It"
    # A write that changes nothing, then a checkpoint that an open read would block.
    with closing(sqlite3.connect(sample.resources.catalog.path, timeout=0)) as catalog:
        catalog.execute(f"PRAGMA user_version = {FORMAT}")
        assert catalog.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    if how == "closed":
        stream.close()
        with pytest.raises(HoplightError, match="closed"):
            stream.answer()
    else:
        del stream
    assert server.hung_up.wait(60)
