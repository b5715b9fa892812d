"""What the speed benchmark compares: a checkout of Hoplight through each of its interfaces, and LightRAG."""

import compileall
import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import click
import httpx2

from benchmarks import features
from benchmarks.features import FEATURES, Case
from benchmarks.processes import HOPLIGHT, running

_PATIENCE_SECONDS = 3_600


class Opened(NamedTuple):
    """An interface that is ready for a feature's name and a case, and the process behind it."""

    call: Callable[[str, Case], object]
    process_id: int | None


@dataclass
class Side:
    name: str
    checkout: Path
    home: Path
    library: str
    settings: Mapping[str, str]

    @cached_property
    def environment(self) -> dict[str, str]:
        own = {"PYTHONPATH": str(self.checkout), "HOPLIGHT_HOME": str(self.home), "HOPLIGHT_LIBRARY": self.library}
        return {**self.settings, **own}

    def __post_init__(self) -> None:
        # As set-up does. Where Python may not write bytecode, each cold start would otherwise compile it.
        compileall.compile_dir(self.checkout / "retrieval", quiet=1)
        self._can_skip_reading = "--no-answer" in self.run("graph", "--help")

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([HOPLIGHT, *arguments], env=self.environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise click.ClickException(f"In {self.checkout}, hoplight {arguments[0]} failed: {done.stderr}")
        return done.stdout

    @contextmanager
    def open(self, interface: str, *, warm: bool) -> Iterator[Opened]:
        with self._open(interface, warm) as (call, process_id):
            yield Opened(lambda f, case: call(f, case._replace(can_skip_reading=self._can_skip_reading)), process_id)

    @contextmanager
    def _open(self, interface: str, warm: bool) -> Iterator[Opened]:
        """A command is warm when another program keeps the library's stores running."""

        def command(feature: str, case: Case) -> str:
            return self.run(*FEATURES[feature].command(case))

        def post(feature: str, case: Case) -> object:
            path, body = getattr(FEATURES[feature], interface)(case)
            return client.post(path, json=body).raise_for_status()

        if interface == "http":
            server = running(self.home, "serve", environment=self.environment)
            with server as (address, process_id), httpx2.Client(base_url=address, timeout=_PATIENCE_SECONDS) as client:
                yield Opened(post, process_id)
        elif interface == "command" and not warm:
            yield Opened(command, None)
        else:
            with _program([features.__file__], self.environment) as (ask, process_id):
                if interface == "command":
                    ask({"feature": "search", "interface": "python", "case": Case("start", "", "", "", "")._asdict()})
                    yield Opened(command, process_id)
                else:
                    yield Opened(
                        lambda f, c: ask({"feature": f, "interface": interface, "case": c._asdict()}), process_id
                    )

    @contextmanager
    def beside_lightrag(self, ours: Opened, packages: Path) -> Iterator[tuple[Opened, Opened]]:
        """Ours, and its `mix` search on the same passages, graph and embedder, with our sub-queries for keywords."""
        working, keywords = self.home / f".lightrag-{self.library}", list[object]()
        arguments: list[str | Path] = ["-m", "benchmarks.lightrag_side", packages, self.home, self.library, working]
        with _program(arguments, self.environment) as (ask, process_id):
            yield (
                Opened(lambda feature, case: keywords.append(ours.call(feature, case)), ours.process_id),
                Opened(lambda _, case: ask({"text": case.question, "keywords": keywords.pop()}), process_id),
            )


@contextmanager
def _program(
    arguments: Sequence[str | Path], environment: Mapping[str, str]
) -> Iterator[tuple[Callable[[object], Any], int]]:
    """A Python program that answers a line of JSON with another."""
    command, pipe = [sys.executable, "-P", *arguments], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as program:

        def ask(request: object) -> Any:
            assert program.stdin and program.stdout
            print(json.dumps(request), file=program.stdin, flush=True)
            if not (reply := program.stdout.readline()):
                raise click.ClickException(f"The program stopped at {request}. The lines above say why.")
            return json.loads(reply)

        yield ask, program.pid
