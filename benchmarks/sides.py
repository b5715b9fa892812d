"""What the speed benchmark compares: a checkout of Hoplight through each of its interfaces, and LightRAG."""

import atexit
import compileall
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import click
import httpx2
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import features
from benchmarks.features import FEATURES, Case, Visit
from benchmarks.processes import HOPLIGHT, running

_PATIENCE_SECONDS = 3_600
_AT_REST = """() => !document.querySelector(".hl-waiting, [data-testid=stSkeleton], [class*=stop_filling]")
  && document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]") !== null"""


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
        elif interface == "app":
            server = running(self.home, "app", "--no-browser", environment=self.environment)
            with server as (address, process_id), closing(_browser().new_page()) as page:
                page.set_default_timeout(1000 * _PATIENCE_SECONDS)
                yield Opened(lambda feature, case: _visit(page, address, FEATURES[feature].app(case)), process_id)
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


@cache
def _browser() -> Browser:
    """Its own start is no part of any case."""
    atexit.register((playwright := sync_playwright().start()).stop)
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


def _visit(page: Page, address: str, visit: Visit) -> None:
    page.goto(f"{address}/{visit.page}?{urlencode(visit.parameters)}")
    page.get_by_test_id("stSidebar").get_by_text("Language model").wait_for(state="attached")
    page.wait_for_function(_AT_REST, polling=20)
    if visit.typed:
        messages = page.get_by_test_id("stChatMessage")
        before = messages.count()
        page.get_by_test_id("stChatInputTextArea").fill(visit.typed)
        page.keyboard.press("Enter")
        messages.nth(before + 1).wait_for(state="attached")
    if visit.file:
        page.locator("input[type=file]").last.set_input_files(visit.file)
        page.get_by_text(f"Added: {Path(visit.file).stem}").first.wait_for(state="attached")
    page.wait_for_function(_AT_REST, polling=20)
    if failures := page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').all_inner_texts():
        raise click.ClickException(f"{page.url} failed: {failures}")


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
