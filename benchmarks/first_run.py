"""From `make run` on a new machine to the first search's results in a browser.

python -m benchmarks.first_run REVISION [REVISION...]

Each revision of this repository is unpacked in a scratch folder, with empty caches of packages and models.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from benchmarks.processes import free_port, wait_until_it_listens

_PATIENCE_SECONDS = 900


def first_run(revision: str, scratch: Path) -> tuple[float, float]:
    """Seconds until the app listens, and until it shows results."""
    (checkout := scratch / "checkout").mkdir()
    archive = subprocess.check_output(["git", "archive", revision], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "x"], input=archive, cwd=checkout, check=True)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("HOPLIGHT_", "PYTHON", "VIRTUAL_ENV"))
    }
    environment |= {
        name: str(scratch / name) for name in ("XDG_CACHE_HOME", "UV_CACHE_DIR", "HF_HOME", "HOPLIGHT_HOME")
    }
    folders = (folder for folder in os.get_exec_path() if folder != str(Path(sys.executable).parent))
    environment |= {"PATH": os.pathsep.join(folders), "BROWSER": "true"}
    port, log = free_port(), scratch / "make.log"
    with sync_playwright() as playwright, log.open("wb") as output:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started, command = time.monotonic(), ["make", "-C", str(checkout), "run", f"PORT={port}"]
        with subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True) as make:
            try:
                wait_until_it_listens(make, port, log)
                listening = time.monotonic() - started
                page.goto(f"http://127.0.0.1:{port}/document_library?q=brand+loyalty")
                page.locator('[class*="st-key-card_"]').first.wait_for(timeout=1000 * _PATIENCE_SECONDS)
                return listening, time.monotonic() - started
            finally:
                os.killpg(make.pid, signal.SIGKILL)


@click.command(help=__doc__)
@click.argument("revisions", nargs=-1, required=True)
def main(revisions: list[str]) -> None:
    for revision in revisions:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            listening, found = first_run(revision, Path(scratch))
        click.echo(f"{revision}: the app listens after {listening:.0f} s, and shows results after {found:.0f} s")


if __name__ == "__main__":
    main()
