import os
import resource
import shutil
import subprocess
from contextlib import suppress

import pytest

from retrieval.errors import StoreError
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.stores.changes import add_what_is_kept, assert_whole, changes
from tests.support import HOPLIGHT


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small tmpfs is not permitted here")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1024**2))


def test_a_disk_that_fills_at_any_stage_loses_nothing(small_disk, tmp_path):
    def attempt(change, full_from):
        def progress(stage, *_):
            if stage == full_from:
                fill(small_disk)

        progress("the start")
        with pytest.raises(StoreError, match="room"):
            getattr(library, change.method)(*change.arguments, progress=progress)
        (small_disk / "ballast").unlink()
        return assert_whole(library, change)[0]

    happened = set()
    with Workbench("default", Settings(home=small_disk / "home")) as library:
        add_what_is_kept(library, tmp_path)
        for stage in ("the start", "Saving", "Indexing"):
            for change in changes(tmp_path):
                happened.add(attempt(change, stage))
                change.finish(library)
    assert happened == {False, True}


def test_a_command_whose_writes_are_cut_short_says_so_and_loses_nothing(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    settings, change = Settings(home=tmp_path / "home"), changes(tmp_path)[0]
    with Workbench("default", settings) as library:
        add_what_is_kept(library, tmp_path)
    environment = os.environ | {"HOPLIGHT_HOME": str(settings.home)}
    command = [HOPLIGHT, "add", *change.arguments]
    result = subprocess.run(command, env=environment, preexec_fn=limit, capture_output=True, text=True)
    assert (result.returncode, "room" in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    with Workbench("default", settings) as library:
        assert_whole(library, change)
