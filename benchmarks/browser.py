"""How long the app keeps a reader waiting, in Chromium. Run it on an idle machine.

python -m benchmarks.browser DATA --home HOME [--library NAME] [--questions N]
"""

import os
import shutil
import time
from pathlib import Path
from urllib.parse import urlencode

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.datasets import BOOK, load_data_set
from benchmarks.processes import megabytes, running
from benchmarks.speed import report, seconds_of

_WARM_UP = 3
_PICTURE = """[...document.querySelectorAll('.st-key-network *')]
    .map(element => element.shadowRoot?.querySelector('.hl-network')).find(Boolean)"""
_NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def settle(page: Page) -> None:
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    page.wait_for_timeout(500)


def drawing(page: Page) -> str:
    return str(page.evaluate(f"{_PICTURE}?.dataset.drawing ?? ''"))


def wait_for_another_drawing(page: Page, before: str) -> None:
    page.wait_for_function(f"before => ({_PICTURE}?.dataset.drawing ?? before) !== before", arg=before)
    page.evaluate(_NEXT_FRAME)


def time_question(page: Page, question: str) -> float:
    before = drawing(page)
    page.get_by_role("textbox", name="Question").fill(question)
    settle(page)
    started = time.perf_counter()
    page.keyboard.press("Enter")
    wait_for_another_drawing(page, before)
    return time.perf_counter() - started


def time_click(page: Page) -> float:
    """From a click on the hottest entity to its inspector."""
    node = page.evaluate(f"{_PICTURE}.picture.drawing.nodes[0].id")
    point = page.evaluate(f"id => {_PICTURE}.picture.pointOf(id)", node)
    box = page.locator(".hl-network canvas").bounding_box()
    assert box
    started = time.perf_counter()
    page.mouse.click(box["x"] + point["x"], box["y"] + point["y"])
    page.wait_for_function(
        "id => document.querySelector(`[class*=st-key-panel_][class*='${id}']`)?.innerText", arg=node
    )
    return time.perf_counter() - started


def time_whole_subgraph(page: Page, address: str, question: str) -> None:
    page.goto(f"{address}/knowledge_graph?{urlencode({'size': 20_000, 'passages': 'true'})}")
    wait_for_another_drawing(page, "")
    seconds, nodes = time_question(page, question), page.evaluate(f"{_PICTURE}.picture.drawing.nodes.length")
    click.echo(f"Question to a drawing of {nodes:,} nodes: {seconds:.1f} s")
    settle(page)
    box, steps = page.locator(".hl-network canvas").bounding_box(), []
    assert box
    before = page.evaluate(f"{_PICTURE}.picture.network.getViewPosition()")
    page.mouse.move(box["x"] + 20, box["y"] + 60)
    page.mouse.down()
    for step in range(1, 21):
        started = time.perf_counter()
        page.mouse.move(box["x"] + 20 + 10 * step, box["y"] + 60)
        page.evaluate(_NEXT_FRAME)
        steps.append(time.perf_counter() - started)
    page.mouse.up()
    if page.evaluate(f"{_PICTURE}.picture.network.getViewPosition()") == before:
        raise click.ClickException("Dragging did not move the picture.")
    report("A frame of dragging it", steps)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(exists=True, path_type=Path), required=True, help="As for benchmarks.speed.")
@click.option("--library", default=BOOK)
@click.option("--questions", default=15)
def main(data: Path, home: Path, library: str, questions: int) -> None:
    book = load_data_set(data, BOOK)
    last, *asked = [book.questions[id_] for id_ in book.sample(1 + _WARM_UP + questions)]
    os.environ.update(HOPLIGHT_HOME=str(home), HOPLIGHT_LIBRARY=library, HOPLIGHT_LLM="none")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, started = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
        page.set_default_timeout(120_000)
        with running(home, "app", "--no-browser") as (address, process_id):
            page.goto(address)
            page.get_by_role("textbox", name="Question").wait_for()
            click.echo(f"`hoplight app` to its first page: {time.perf_counter() - started:.1f} s")
            page.goto(f"{address}/knowledge_graph")
            click.echo(f"Then the graph's overview: {seconds_of(wait_for_another_drawing, page, ''):.1f} s")
            drawn, clicked = [], []
            for question in asked:
                drawn.append(time_question(page, question))
                settle(page)
                clicked.append(time_click(page))
            click.echo(f"The first question: {drawn[0]:.1f} s")
            report("Question to drawn network", drawn[_WARM_UP:])
            report("Click to inspector", clicked[_WARM_UP:])
            time_whole_subgraph(page, address, last)
            click.echo(f"Memory of the app and its stores: {megabytes([process_id]):,.0f} MB")


if __name__ == "__main__":
    main()
