import logging
import os
import platform
import subprocess
import sys

import pytest
from starlette.websockets import WebSocketDisconnected

from retrieval import Library, Settings
from ui.launch import is_worth_logging

EIGHT_THREADS = """
import ctypes, threading
from retrieval.interfaces.process import tune_memory

tune_memory()
together = threading.Barrier(8)
threads = [threading.Thread(target=lambda: (bytearray(10_000), together.wait())) for _ in range(8)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc has this setting.")
@pytest.mark.parametrize(("setting", "heaps"), [({}, 2), ({"MALLOC_ARENA_MAX": "5"}, 5)])
def test_threads_share_two_heaps_unless_the_user_chose_a_number(setting, heaps):
    environment = {name: value for name, value in os.environ.items() if name != "MALLOC_ARENA_MAX"} | setting
    done = subprocess.run(
        [sys.executable, "-c", EIGHT_THREADS], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stderr.count("Arena ") == heaps


def test_a_program_that_ends_while_it_warms_up_says_nothing(tmp_path):
    (page := tmp_path / "ferries.md").write_text("Kestrelgate Freight runs the ferry to Stannow Cross.")
    with Library("ferries", Settings(home=tmp_path)) as library:
        library.add(page)
    program = "from retrieval.workbench import Workbench; library = Workbench('ferries'); library.warm_up()"
    environment = os.environ | {"HOPLIGHT_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert done.stderr == ""


@pytest.mark.parametrize(("error", "is_logged"), [(WebSocketDisconnected(), False), (RuntimeError(), True)])
def test_the_app_logs_errors_but_not_a_browser_that_left(error, is_logged):
    assert is_worth_logging(logging.makeLogRecord({"exc_info": (type(error), error, None)})) == is_logged
