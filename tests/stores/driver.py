"""A writer that is killed, or kills its stores, at a chosen step.

Each line of input is an order in JSON. It is carried out in a forked process, so the models load only once, and
answered with that process's exit code.
"""

import json
import os
import signal
import sys
from pathlib import Path

from retrieval.providers.local_embedder import DEFAULT_MODEL, load_local_embedder
from retrieval.providers.parser import load_parser
from retrieval.settings import Settings
from retrieval.stores.change import Change
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.milvus import VectorIndex
from retrieval.stores.milvus_client import import_pymilvus
from retrieval.stores.tables.pending import PendingTable
from retrieval.stores.tables.vectors import VectorTable
from retrieval.workbench import Workbench
from tests.stores.processes import kill_stores

OWNERS = {owner.__name__: owner for owner in (Change, GraphIndex, PendingTable, VectorIndex, VectorTable)}


def kill_after(step, victims, home):
    owner, name = step.split(".")
    method = getattr(OWNERS[owner], name)

    def fatal(*arguments, **options):
        method(*arguments, **options)
        setattr(OWNERS[owner], name, method)
        kill_stores(home, victims)
        if "writer" in victims:
            os.kill(os.getpid(), signal.SIGKILL)

    setattr(OWNERS[owner], name, fatal)


def carry_out(home, step, victims, method, arguments):
    kill_after(step, victims, Path(home))
    with Workbench("default", Settings(home=home)) as library:
        getattr(library, method)(*(Path(value) if value.startswith("/") else value for value in arguments))


if __name__ == "__main__":
    import falkordb  # noqa: F401

    import_pymilvus()
    load_local_embedder(DEFAULT_MODEL)
    load_parser(Settings().parser_model)
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            carry_out(**json.loads(line))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
