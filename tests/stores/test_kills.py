import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from retrieval.settings import Settings
from retrieval.stores.indexes import REBUILT
from retrieval.workbench import Workbench
from tests.stores.changes import add_what_is_kept, assert_whole, changes
from tests.stores.processes import store_processes
from tests.upkeep.checks import assert_healthy, found

ROOT = Path(__file__).parents[2]
BEFORE_THE_COMMIT = ["VectorTable.put", "Change.put_document", "Change.finish"]
AFTER_THE_COMMIT = [
    "VectorIndex.delete",
    "GraphIndex.delete_passages",
    "VectorIndex.insert",
    "GraphIndex.put_entities",
    "GraphIndex.add_passages",
    "VectorIndex.flush",
    "GraphIndex.set_stamp",
    "GraphIndex.save",
    "PendingTable.clear",
]
WHEN_REMOVING = {"VectorTable.put": "VectorTable.drop_unused", "Change.put_document": "Change.delete_documents"}


@pytest.fixture(scope="module")
def driver():
    command, pipes = [sys.executable, "-m", "tests.stores.driver"], dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, text=True, **pipes) as process:

        def run(library, step, victims, method, arguments=()):
            order = {"home": library.resources.settings.home, "step": step, "victims": victims}
            order |= {"method": method, "arguments": arguments}
            print(json.dumps(order, default=str), file=process.stdin, flush=True)
            return int(process.stdout.readline())

        yield run


@pytest.fixture(scope="module")
def _stocked(tmp_path_factory):
    with Workbench("default", Settings(home=tmp_path_factory.mktemp("kills"))) as library:
        add_what_is_kept(library, tmp_path_factory.mktemp("kept"))
        yield library


@pytest.fixture
def stocked(_stocked):
    yield _stocked
    _stocked.remove(*(document.id for document in _stocked.documents() if document.title != "Kept"))


@pytest.mark.parametrize("step", BEFORE_THE_COMMIT + AFTER_THE_COMMIT)
def test_a_killed_writer_leaves_each_document_whole(driver, stocked, tmp_path, step):
    for change in changes(tmp_path):
        at = WHEN_REMOVING.get(step, step) if change.method == "remove" else step
        assert driver(stocked, at, ["writer"], change.method, change.arguments) == -signal.SIGKILL
        happened, notices = assert_whole(stocked, change)
        assert (happened, REBUILT in notices) == (step in AFTER_THE_COMMIT, False)
        change.finish(stocked)


@pytest.mark.parametrize(
    ("victims", "steps"),
    [
        (["host"], ["VectorIndex.insert", "VectorIndex.delete", "GraphIndex.set_stamp"]),
        (["falkordb"], ["GraphIndex.put_entities", "GraphIndex.add_passages", "GraphIndex.delete_passages"]),
        (["writer", "host", "falkordb"], ["GraphIndex.add_passages", "GraphIndex.save", "VectorIndex.flush"]),
    ],
)
def test_a_change_is_finished_after_its_stores_are_killed(driver, stocked, tmp_path, victims, steps):
    for change, step in zip(changes(tmp_path), steps, strict=True):
        host = store_processes(stocked.resources.settings.home)["host"]
        code = driver(stocked, step, victims, change.method, change.arguments)
        assert code == (-signal.SIGKILL if "writer" in victims else 0)
        assert assert_whole(stocked, change)[0]
        assert store_processes(stocked.resources.settings.home)["host"] != host


def test_a_kill_while_the_first_index_is_built_loses_nothing(driver, library, tmp_path):
    change = changes(tmp_path)[0]
    assert driver(library, "VectorIndex.create", ["writer", "host"], "add", change.arguments) == -signal.SIGKILL
    assert found(library, "Lisbon") == change.after["Changing"][:1]
    assert_healthy(library)
