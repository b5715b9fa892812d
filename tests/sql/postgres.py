"""A real PostgreSQL server for the length of a test module."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import free_port

PASSWORD = "s3cr@t/wörd"


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    if initdb := next(filter(None, found), None):
        return Path(initdb).resolve().parent
    assert not os.environ.get("CI"), "PostgreSQL must be installed in CI"
    return pytest.skip("PostgreSQL is not installed")


@contextmanager
def postgres():
    """Gives its port on loopback. The user `owner` has the password PASSWORD."""
    programs, port = _programs(), free_port()
    # It refuses to run as root, and its user could not enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="hoplight-postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD, encoding="utf-8")
        for path in (folder, f"{folder}/password") if user else ():
            shutil.chown(path, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        run("initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        options = f"-p {port} -h 127.0.0.1 -k '' -F -c autovacuum=off"
        run("pg_ctl", "start", "-w", "-t", "300", "-l", "log", "-o", options)
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-w", "-t", "300", "-m", "immediate")
