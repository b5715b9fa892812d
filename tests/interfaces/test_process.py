import os
import platform
import subprocess
import sys

import pytest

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
