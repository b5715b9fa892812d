"""Small things that many tests need."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

HOPLIGHT = str(Path(sys.executable).with_name("hoplight"))


def copy_home(home, parent):
    return Path(shutil.copytree(home, parent / "home", ignore=shutil.ignore_patterns("run")))


def hoplight(home, *arguments, env=None):
    """Run the installed command, as a user would."""
    return subprocess.run(
        [HOPLIGHT, *map(str, arguments)],
        env=os.environ | {"HOPLIGHT_HOME": str(home)} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def write_book(path, title, body, author="Harbour Press", **front_matter):
    """A Markdown file with front matter."""
    import yaml

    path.parent.mkdir(parents=True, exist_ok=True)
    header = yaml.safe_dump({"title": title, "author": author, **front_matter}, allow_unicode=True)
    path.write_text(f"---\n{header}---\n\n{body}\n", encoding="utf-8")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port, folder, env=None, log=subprocess.DEVNULL):
    with subprocess.Popen(command, cwd=folder, env=os.environ | (env or {}), stdout=log, stderr=log) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} stopped"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


@contextmanager
def serving_api(home, *arguments, env=None):
    """A client of `hoplight serve`. The server writes to `api.log` beside the home, and must stop when asked."""
    import httpx2

    port = free_port()
    command = [HOPLIGHT, "serve", "--port", str(port), *map(str, arguments)]
    with (
        home.with_name("api.log").open("ab") as log,
        serving(command, port, None, {"HOPLIGHT_HOME": str(home)} | (env or {}), log) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
    ):
        yield client
        server.terminate()
        server.wait(120)
