"""`hoplight ask`, as a user runs it."""

import json
import os
import subprocess
from typing import get_args

from retrieval.interfaces.cli import ask
from retrieval.records.answer import Mode
from retrieval.records.search import Reranker
from tests.llm_server import Reply, llm_server
from tests.support import HOPLIGHT, hoplight


def run(sample, *arguments, env=None):
    return hoplight(sample.resources.settings.home, "ask", *arguments, "--library", sample.name, env=env)


def test_json_has_the_response_and_its_references_within_the_filters(sample):
    done = run(sample, "and its types?", "--earlier", "What is market segmentation?", "--chapter", "1.2", "--json")
    answer = json.loads(done.stdout)
    assert "four types of market segmentation" in answer["response"]
    assert answer["rewritten_question"] == "What are the types of market segmentation?"
    assert {reference["headings"][-1] for reference in answer["references"]} == {"1.2 Market Segmentation"}


def test_a_chat_reads_follow_ups_and_lists_references(sample):
    done = subprocess.run(
        [HOPLIGHT, "ask", "What is greenwashing?", "--chat", "--mode", "naive", "--library", sample.name],
        env=os.environ | {"HOPLIGHT_HOME": str(sample.resources.settings.home)},
        input="\nWhat does it erode?\n",
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.count("[1] Brands and Loyalty — Chapter 1") == 2
    assert "Read as: What does greenwashing erode?" in done.stderr


def test_a_cut_stream_keeps_its_words_and_cannot_drive_the_terminal(sample):
    with llm_server() as server:
        server.skips_reading = True
        server.queue(Reply("A \x1b[2Jclaim [1]. And", finish="cut"))
        done = run(sample, "What is greenwashing?", "--mode", "naive", env=server.environment())
    assert done.returncode == 0
    assert done.stdout.startswith("A \ufffd[2Jclaim [1]. And\n\nQuotations")
    assert "broke off" in done.stderr


def test_the_context_alone_and_bad_input(sample):
    assert run(sample, "stockouts", "--only", "context", "--mode", "local").stdout.startswith("Entities\n- stockout")
    refused = run(sample, "stockouts", "--top-k", "0")
    assert refused.returncode == 1
    assert "top_k" in refused.stderr


def test_the_flags_offer_the_records_choices():
    assert (get_args(Mode), get_args(Reranker)) == (ask.MODES, ask.RERANKERS)
