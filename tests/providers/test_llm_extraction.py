import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from retrieval.ingest.extraction.llm import LlmExtractor
from retrieval.providers.llm import make_llm
from retrieval.records.base import no_progress
from retrieval.records.documents import Chunk
from tests.extraction.helpers import extract
from tests.llm_server import BAD_KEY, BLOCKED, Reply


class Cache(dict):
    put = dict.__setitem__


def documents(count, passages=1):
    def chunk(number, position):
        content = f"Acme opened {number * passages + position} shops in Lisbon."
        return Chunk(content=content, start=0, end=len(content))

    return [(f"Report {n}", [chunk(n, position) for position in range(passages)]) for n in range(count)]


def run(extractor, given, progress):
    return extractor.extract(given, [extract(*document) for document in given], progress)


def claims(request):
    passage = request.data["passage"]
    entity = {"name": "Acme", "type": "organisation", "aliases": [], "evidence": passage, "defined": False}
    relation = {"source": "Acme", "type": "trades in", "target": "Lisbon", "evidence": passage, "confidence": 1}
    return {"entities": [entity], "relations": [relation]}


@pytest.fixture
def extractor(server):
    server.respond = claims
    return LlmExtractor(make_llm(server.settings()), Cache(), concurrency=1)


def test_each_passage_gets_its_own_reply_and_is_paid_for_once(server, llm):
    server.respond = claims
    extractor, given, steps = LlmExtractor(llm, Cache(), 3), documents(2, passages=3) * 2, []
    assert extractor.calls_needed(given) == 6
    results = run(extractor, given, lambda stage, done, total: steps.append((done, total)))
    for (_, chunks), (extractions, warnings) in zip(given, results, strict=True):
        assert [[(r.type, r.evidence) for r in found.relations] for found in extractions] == [
            [("trades in", chunk.content)] for chunk in chunks
        ]
        assert warnings == []
    assert steps == [(done, 6) for done in range(7)]
    assert extractor.calls_needed(given) == 0
    assert run(extractor, given, no_progress) == results
    assert len(server.requests) == 6


def test_calls_overlap_across_documents_up_to_the_bound(server):
    three_together = threading.Barrier(3, timeout=10)

    def respond(request):
        three_together.wait()
        return Reply(claims(request), delay=0.05)

    server.respond = respond
    results = run(LlmExtractor(make_llm(server.settings()), Cache(), 3), documents(9), no_progress)
    assert server.most_at_once == 3
    assert not any(warnings for _, warnings in results)


def test_a_stopped_run_resumes(server, extractor):
    def stop_at_two(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(extractor, documents(5), stop_at_two)
    assert extractor.calls_needed(documents(5)) == 3
    run(extractor, documents(5), no_progress)
    assert len(server.requests) == 5


def test_another_model_or_a_damaged_entry_is_asked_again(server):
    server.respond, cache = claims, Cache()
    first, second = (LlmExtractor(make_llm(server.settings(gemini_model=name)), cache, 1) for name in "ab")
    run(first, documents(2), no_progress)
    assert second.calls_needed(documents(2)) == 2
    cache[next(iter(cache))] = "{"
    assert first.calls_needed(documents(2)) == 1


def test_failed_passages_are_extracted_locally_and_asked_again_next_time(server, extractor):
    server.queue(*[BLOCKED] * 4)
    [(title, chunks)] = given = documents(1, passages=5)
    [(extractions, warnings)] = run(extractor, given, no_progress)
    assert extractions[:4] == extract(title, chunks)[:4]
    assert extractions[4].relations[0].type == "trades in"
    assert warnings == ["Local extraction was used for 4 of 5 passages: Gemini blocked the request (SAFETY)."]
    assert extractor.calls_needed(given) == 4


def test_a_bad_key_stops_being_tried(server, extractor):
    server.respond = lambda request: BAD_KEY
    given = documents(20)
    results = run(extractor, given, no_progress)
    assert len(server.requests) == 3
    assert results[-1][0] == extract(*given[-1])
    assert all("refused the API key" in warnings[0] for _, warnings in results)


def test_a_reply_about_something_else_is_replaced_and_reported(server, extractor):
    server.queue(
        {"entities": [{"name": "Nokia", "type": "", "aliases": [], "evidence": "", "defined": False}], "relations": []}
    )
    [(extractions, warnings)] = run(extractor, documents(1), no_progress)
    assert extractions == extract(*documents(1)[0])
    assert "named nothing that is in the text" in warnings[0]
    assert "entities: 1, relations: 0" in warnings[1]


def test_ctrl_c_does_not_wait_for_replies(server):
    asked = threading.Event()
    server.respond = lambda request: asked.set() or Reply(claims(request), delay=600)
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from tests.providers.test_llm_extraction import *; from retrieval.settings import Settings;"
        f"llm = make_llm(Settings(**{server.overrides(llm_timeout=600)!r}));"
        "run(LlmExtractor(llm, Cache(), 2), documents(9), no_progress)"
    )
    process = subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    try:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    finally:
        process.kill()
    assert len(server.requests) <= 2
