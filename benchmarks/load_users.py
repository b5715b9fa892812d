"""The users of the load benchmark. Each has a chapter of its own to filter by, and checks what it is given."""

import asyncio
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import httpx2
from playwright.async_api import Browser, Error, Page, expect

ERROR, HALF_ADDED, MIXED_UP, MEMORY = "error", "half-added book", "another user's filter or chat", "memory"
_PATIENCE_SECONDS = 300
_ROUTES = {"/search": 6, "/graph": 2, "/query/data": 1, "/query": 1}
_CARD = '[class*="st-key-card_"]'
_VISITOR = re.compile(r"visitor(\d+)")


@dataclass
class Trial:
    api: str
    app: str
    questions: list[str]
    chapters: list[str]
    # The documents that stay.
    document_ids: list[str]
    # How often the book is to be added and removed, and has been.
    last_cycle: int
    cycles: int = 0
    # The browsers that have not been through their pages yet.
    cold_users: set[int] = field(default_factory=set)
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    faults: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The most megabytes in each cycle.
    memory: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    # What searches of the changing book found, and what they find once it is all there.
    looks: Counter[frozenset[str]] = field(default_factory=Counter)
    whole: frozenset[str] = frozenset()

    @property
    def goes_on(self) -> bool:
        return self.cycles < self.last_cycle

    def expect(self, holds: bool, fault: str, detail: str) -> None:
        if not holds:
            self.faults[fault].append(detail)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """A step that fails is counted, and the user goes on."""
        started = time.monotonic()
        try:
            yield
        except (httpx2.HTTPError, Error, AssertionError) as error:
            self.faults[ERROR].append(f"{name}: {error!r:.400}")
        self.seconds[name].append(time.monotonic() - started)

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(base_url=self.api, timeout=_PATIENCE_SECONDS, trust_env=False)


async def call_api(trial: Trial, user: int) -> None:
    """One request after another with no pause, half of them filtered."""
    dice, chapter = random.Random(user), trial.chapters[user % len(trial.chapters)]
    async with trial.client() as client:
        while trial.goes_on:
            (route,), is_filtered = dice.choices(list(_ROUTES), list(_ROUTES.values())), dice.random() < 0.5
            asked = {"query": dice.choice(trial.questions), "filters": {"chapters": [chapter] if is_filtered else []}}
            with trial.timing(f"POST {route}"):
                body = await _posted(client, route, asked)
                sources = _sources(route, body)
                assert sources or route == "/query", f"nothing was found for {asked}"
                strays = [source for source in sources if is_filtered and chapter not in source]
                trial.expect(not strays, MIXED_UP, f"{route} for {chapter} gave {strays[:1]}")


async def watch_the_book(trial: Trial) -> None:
    async with trial.client() as client:
        while trial.goes_on:
            with trial.timing("A look at the changing book"):
                trial.looks[await look_at_the_book(trial, client)] += 1
            await asyncio.sleep(0.2)


async def look_at_the_book(trial: Trial, client: httpx2.AsyncClient) -> frozenset[str]:
    """Similarity depends on nothing else in the library, so a whole book always gives the same passages."""
    others = {"exclude_ids": trial.document_ids}
    hits = await _posted(
        client, "/search", {"query": "example", "strategy": "semantic", "top_k": 100, "filters": others}
    )
    return frozenset(hit["id"] for hit in hits)


async def browse(trial: Trial, user: int, browser: Browser) -> None:
    """Search the documents, search the graph, then ask twice, each question signed with the user's number."""
    dice, chapter = random.Random(-1 - user), trial.chapters[-1 - user % len(trial.chapters)]
    page = await (await browser.new_context()).new_page()
    page.set_default_timeout(_PATIENCE_SECONDS * 1000)

    def question() -> str:
        return f"{dice.choice(trial.questions)} visitor{user}"

    while trial.goes_on:
        for name, sources in (("document_library", _CARD), ("knowledge_graph", ".hl-source")):
            with trial.timing(f"Page {name}"):
                await page.goto(f"{trial.app}/{name}?{urlencode({'q': question(), 'chapters': chapter})}")
                await _check_page(trial, user, page)
                # The browser draws a card's buttons before its text.
                await expect(page.locator(f"{_CARD}:not(:has(.hl-card-top))")).to_have_count(
                    0, timeout=_PATIENCE_SECONDS * 1000
                )
                shown = await page.locator(sources).all_inner_texts()
                assert shown or name == "knowledge_graph", "no passage is shown"
                strays = [text[:300] for text in shown if chapter not in text]
                trial.expect(not strays, MIXED_UP, f"{page.url} gave {len(strays)} of {len(shown)} like {strays[:1]}")
        with trial.timing("Page ask, with a follow-up"):
            await page.goto(f"{trial.app}/ask")
            for messages in (2, 4):
                await page.get_by_test_id("stChatInputTextArea").fill(question())
                await page.keyboard.press("Enter")
                await expect(page.get_by_test_id("stChatMessage").nth(messages - 1)).to_be_attached(
                    timeout=_PATIENCE_SECONDS * 1000
                )
                text = await _check_page(trial, user, page)
                assert f"visitor{user}" in text, "the user's own question is not shown"
        trial.cold_users.discard(user)


async def _check_page(trial: Trial, user: int, page: Page) -> str:
    await page.get_by_test_id("stSidebar").get_by_text("Language model").wait_for(state="attached")
    await page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    failures = await page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').all_inner_texts()
    assert not failures, failures
    text = await page.inner_text("body")
    others = set(_VISITOR.findall(text)) - {str(user)}
    trial.expect(not others, MIXED_UP, f"visitor{user} saw the questions of {others}")
    return text


async def _posted(client: httpx2.AsyncClient, route: str, asked: object) -> Any:
    response = await client.post(route, json=asked)
    assert response.status_code == 200, f"{response.status_code} {response.text}"
    return json.loads(response.content)


def _sources(route: str, body: Any) -> list[str]:
    if route == "/graph":
        return [passage["citation"]["source"] for passage in body["passages"]]
    return [cited["source"] for cited in (body if route == "/search" else body.get("data", body)["references"])]
