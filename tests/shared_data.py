"""Public books, files and benchmarks that are too large to commit. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("HOPLIGHT_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def shared(relative):
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"{relative} is absent; set HOPLIGHT_TEST_DATA to the folder that holds it")
    return path
