"""How judging and evaluating fare with 100,000 judgments.

python -m benchmarks.judgments BEIR_FOLDER [--home FOLDER]

The grades are random, so only the times mean anything. `--home` keeps the indexed corpus for the next run.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from retrieval.judging.files import source_of
from retrieval.records.evaluation import EvaluationOptions
from retrieval.settings import Settings
from retrieval.workbench import Workbench

QUESTIONS, GRADES_EACH, KEY_PRESSES = 1_000, 100, 20
PORT, PATIENCE_MS = 8599, 180_000

# From a key press to the frame after the one with the next item, and to the server's word that it is on disk.
PRESS = """async (item) => {
  const frame = () => new Promise(requestAnimationFrame), before = item.dataset.key, start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "2", bubbles: true}));
  do await frame(); while (item.dataset.key === before);
  await frame();
  const shown = performance.now() - start;
  while (!item.getRootNode().querySelector(".status").textContent.startsWith("All saved")) await frame();
  return [shown, performance.now() - start];
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        indexed, home = arguments.home or Path(scratch, "indexed"), Path(scratch, "home")
        with Workbench("default", Settings(home=indexed)) as library:
            if not library.documents():
                library.add(arguments.folder / "corpus.jsonl")
        shutil.copytree(indexed, home, ignore=shutil.ignore_patterns("run"))
        with Workbench("default", Settings(home=home)) as library:
            engine(library)
            pages(home)


@contextmanager
def timed(what: str) -> Iterator[None]:
    started, worked = time.perf_counter(), time.process_time()
    yield
    print(
        f"{what}: {time.perf_counter() - started:.3f} s ({time.process_time() - worked:.3f} s of CPU here)", flush=True
    )


def made_up_files(library: Workbench) -> dict[str, bytes]:
    chance, documents = random.Random(0), library.documents()
    questions = (f"{documents[n % len(documents)].title} {n}" for n in range(QUESTIONS))
    qrels = (
        f"q{n} 0 {document.external_id} {chance.randrange(4)}"
        for n in range(QUESTIONS)
        for document in chance.sample(documents, GRADES_EACH)
    )
    queries = (json.dumps({"_id": f"q{n}", "text": text}) for n, text in enumerate(questions))
    return {"queries.jsonl": "\n".join(queries).encode(), "random.txt": "\n".join(qrels).encode()}


def engine(library: Workbench) -> None:
    judging, files, options = library.judging, made_up_files(library), EvaluationOptions()
    keyword, passage = judging.runs.named(["keyword"], "passages"), library.search("river").hits[0]
    with timed("Import"):
        print(judging.import_(source_of(files)).summary)
    with timed(f"Evaluate, with {QUESTIONS:,} keyword searches"):
        judging.evaluate(keyword, options)
    question = judging.questions.all()["q0"]
    with timed("Store a grade"):
        judging.grades.give(question, passage, "Judge A", 2)
    with timed("Read a result's grade"):
        judging.grades.case(question, passage)
    with timed("Evaluate again after that grade"):
        judging.evaluate(keyword, options)
    with timed("Export qrels"):
        judging.export("qrels", options)
    with timed("Export CSV"):
        judging.export("csv", options)
    judging.runs.save("saved", keyword[0], list(judging.questions.all().values()), "passages", options.k)


@contextmanager
def running_app(home: Path) -> Iterator[str]:
    """Its address, once it has printed it."""
    command = [str(Path(sys.executable).with_name("hoplight")), "app", "--port", str(PORT), "--no-browser"]
    environment = os.environ | {"HOPLIGHT_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            yield next(line.split()[-1] for line in app.stdout or () if "URL: " in line)
        finally:
            app.terminate()
            # It says goodbye before it stops, and so needs a reader.
            app.communicate()


def pages(home: Path) -> None:
    with running_app(home) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=address, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        judge(page)
        compare(page)


def judge(page: Page) -> None:
    page.goto("judge?passages=keyword&depth=30")
    page.locator(".item .text").first.wait_for()
    shown, saved = zip(*(page.locator(".item").evaluate(PRESS) for _ in range(KEY_PRESSES)), strict=True)
    print(f"Next item: median {median(shown):.0f} ms, slowest {max(shown):.0f} ms")
    print(f"Grade acknowledged: median {median(saved):.0f} ms, slowest {max(saved):.0f} ms")
    with timed("Open Agreement"):
        page.get_by_role("radio", name="Agreement").click()
        page.get_by_text("to settle").first.wait_for()


def compare(page: Page) -> None:
    page.goto("evaluate?passages_of=saved")
    page.get_by_role("button", name="Scores by question").wait_for()
    page.get_by_role("radio", name="Tune").click()
    page.get_by_role("button", name="Scores by question").wait_for(state="detached")
    with timed("Redraw Evaluate"):
        page.get_by_role("radio", name="Compare").click()
        page.get_by_text("Question by question").wait_for()


if __name__ == "__main__":
    main()
