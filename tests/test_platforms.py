"""Hoplight installs on each platform that the README names, and the images match the tested stores."""

import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from retrieval.stores import embedded

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("platform", "has_falkordb"),
    [("x86_64-manylinux_2_28", True), ("aarch64-manylinux_2_28", False), ("aarch64-apple-darwin", False)],
)
def test_the_locked_dependencies_resolve(platform, has_falkordb):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraint", "requirements.lock"]
    command += ["--python-version", "3.12", "--python-platform", platform]
    # These two are compiled where they have no wheel: on older x86-64 Linux, and on ARM Linux.
    command += ["--only-binary", ":all:", "--no-binary", "falkordblite", "--no-binary", "pytrec-eval-terrier"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert ("falkordblite==" in done.stdout, "milvus-lite==" in done.stdout) == (has_falkordb, True)


@pytest.mark.parametrize(
    ("system", "machine", "release", "runs"),
    [
        ("Linux", "x86_64", "2.31", True),
        ("Linux", "aarch64", "2.36", False),
        ("Linux", "aarch64", "2.39", True),
        ("Darwin", "arm64", "15.6.1", False),
        ("Darwin", "arm64", "26.0", True),
    ],
)
def test_falkordb_is_used_only_where_its_engine_loads(monkeypatch, system, machine, release, runs):
    said = {"system": system, "machine": machine, "mac_ver": (release,), "libc_ver": ("glibc", release)}
    for name, value in said.items():
        monkeypatch.setattr(embedded.platform, name, lambda value=value: value)
    assert embedded.falkordb_runs_here.__wrapped__() == runs


def test_the_images_are_the_releases_that_are_tested(sample):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    milvus, falkordb = (re.findall(r"\d+", services[name]["image"]) for name in ("milvus", "falkordb"))
    assert milvus[:2] == version("pymilvus").split(".")[:2]
    with sample.resources.indexes.connector.graph()._client(10) as client:
        (engine,) = (module[3] for module in client.execute_command("MODULE", "LIST") if module[1] == "graph")
    assert "{}{:0>2}{:0>2}".format(*falkordb) == str(engine)
