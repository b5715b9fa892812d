import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psutil
import pytest

from retrieval.ingest import pipeline
from retrieval.records.base import no_progress
from retrieval.settings import Settings
from retrieval.stores.indexes import STILL_INDEXING
from retrieval.upkeep.sample import sample_files
from retrieval.workbench import Workbench
from tests.stores.changes import add_what_is_kept
from tests.stores.processes import PATIENCE, is_alive, store_processes, wait_until
from tests.support import HOPLIGHT, copy_home, free_port, serving, write_book
from tests.upkeep.checks import assert_healthy, found, texts

SEARCHER = """
import sys
from retrieval import Library, SearchOptions
library = Library("sample")
for query in sys.stdin:
    print(len(library.search(query, options=SearchOptions(strategy="keyword", top_k=1)).hits), flush=True)
"""


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(home, *command):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            environment = os.environ | {"HOPLIGHT_HOME": str(home)}
            process = subprocess.Popen(command, env=environment, text=True, start_new_session=True, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def answers(searcher, query):
    print(query, file=searcher.stdin, flush=True)
    return searcher.stdout.readline() == "1\n"


def wait_for_line(process, text):
    assert any(text in line for line in process.stderr)


def test_programs_share_the_stores_whoever_starts_or_dies_first(start, sample_home, tmp_path):
    home = copy_home(sample_home, tmp_path / "l'été 2024 – 資料")
    first, *others = searchers = [start(home, sys.executable, "-c", SEARCHER) for _ in range(3)]
    assert answers(first, "brand")
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(answers, others, ["brand"] * 2))
    host = store_processes(home)["host"]
    first.kill()
    assert all(answers(other, "price") for other in others)
    assert store_processes(home)["host"] == host

    host.kill()
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(answers, others, ["loyalty"] * 2))
    os.killpg(searchers[1].pid, signal.SIGINT)
    searchers[1].wait(PATIENCE)
    assert answers(searchers[2], "channel")
    sockets = Path((home / "sample" / "run" / "address").read_text())
    searchers[2].stdin.close()
    assert searchers[2].wait(PATIENCE) == 0
    wait_until(lambda: not store_processes(home))
    assert not sockets.exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_running_after_a_command_is_stopped(start, tmp_path, how):
    adding = start(tmp_path, HOPLIGHT, "add", *sample_files())
    wait_for_line(adding, "Embedding")
    wait_until(lambda: len(store_processes(tmp_path)) == 2)
    os.killpg(adding.pid, how)
    assert adding.wait(PATIENCE) != 0
    assert "Traceback" not in adding.stderr.read()
    wait_until(lambda: not store_processes(tmp_path))


def test_using_a_copy_of_an_open_library_leaves_the_original_working(own_sample, tmp_path):
    assert own_sample.search("brand").hits
    host = store_processes(tmp_path / "home")["host"]
    shutil.copytree(tmp_path / "home", tmp_path / "copy", symlinks=True)
    with Workbench("sample", Settings(home=tmp_path / "copy")) as copy:
        copy.remove(copy.documents()[0].id)
    assert own_sample.graph("price").edges
    assert store_processes(tmp_path / "home")["host"] == host
    assert_healthy(own_sample)


def test_workers_and_stores_end_when_their_server_is_killed(sample_home, tmp_path):
    home, port = copy_home(sample_home, tmp_path), free_port()
    command = [HOPLIGHT, "serve", "--workers", "2", "--port", str(port), "--library", "sample"]
    with serving(command, port, None, {"HOPLIGHT_HOME": str(home)}) as server:
        assert httpx2.get(f"http://127.0.0.1:{port}/health", timeout=600, trust_env=False).is_success
        started = psutil.Process(server.pid).children(recursive=True)
    assert len(started) > 2
    wait_until(lambda: not any(map(is_alive, started)) and not store_processes(home))


def test_writers_queue(start, library, tmp_path):
    home = library.resources.settings.home
    with library.resources.writer(no_progress):
        paths = [write_book(tmp_path / f"{city}.md", city, f"Acme sells in {city}.") for city in ("Oslo", "Lisbon")]
        writers = [start(home, HOPLIGHT, "add", path) for path in paths]
        for writer in writers:
            wait_for_line(writer, "Waiting for another writer")
        assert texts(library) == {}
    assert [writer.wait(PATIENCE) for writer in writers] == [0, 0]
    assert len(found(library, "Acme")) == 2
    assert_healthy(library)


def test_searches_go_on_at_every_stage_of_a_write(library, tmp_path):
    add_what_is_kept(library, tmp_path)
    notices = {}
    with ThreadPoolExecutor(1) as pool:

        def search(stage, done, _):
            result = pool.submit(library.search, f"anvils {stage} {done}").result(PATIENCE)
            assert result.hits[0].original_document == "Kept"
            notices[stage] = STILL_INDEXING in result.notices

        library.add(write_book(tmp_path / "a.md", "Tea", "Tea came by sea."), progress=search)
    assert notices.keys() >= {"Reading", "Finding entities", "Parsing", "Embedding", "Saving"}
    assert [stage for stage, is_told in notices.items() if is_told] == ["Indexing"]


def test_a_search_waits_for_the_first_index_and_not_for_the_whole_add(library, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_CHARACTERS_A_COMMIT", 1)
    paths = [write_book(tmp_path / f"{city}.md", city, f"Acme sells in {city}.") for city in ("Oslo", "Lisbon")]
    searches, results = [], []
    with ThreadPoolExecutor(1) as pool:

        def progress(stage, *_):
            if stage == "Indexing" and not searches:
                searches.append(pool.submit(found, library, "Acme"))
            if stage == "Saving" and searches:
                results.append(searches[0].result(PATIENCE))

        library.add(*paths, progress=progress)
    assert results == [["Acme sells in Oslo."]]
