"""Many users at one reader."""

import threading
from concurrent.futures import CancelledError

import pytest

from retrieval.providers import reader
from retrieval.providers.threads import CORES, threads_for

MODEL = "google/flan-t5-small"


def test_one_who_waits_for_the_reader_is_told_and_can_leave_the_line(monkeypatch):
    threads, others_are_done, turns = threads_for("reading"), threading.Event(), []
    submit = threads.submit

    def leave(stage, *_):
        if stage.startswith("Waiting for the reader"):
            raise CancelledError

    leaving = reader.load_reader(MODEL, leave)
    for _ in range(CORES):
        submit(others_are_done.wait, 30)
    monkeypatch.setattr(threads, "submit", lambda *work, **how: turns.append(submit(*work, **how)) or turns[-1])
    with pytest.raises(CancelledError):
        leaving.complete("Where is Trieste?")
    others_are_done.set()
    replies = reader.load_reader(MODEL).read("Where was Ann born?", ["Ann was born in Trieste."], False)
    assert replies.given[0].words == "Trieste"
    assert [turn.cancelled() for turn in turns] == [True, False]
