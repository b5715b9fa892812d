"""Extraction by an LLM: one call a passage, cached, checked, and backed by the local extractor."""

import json
import threading
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple, Protocol

from pydantic import ValidationError

from retrieval.errors import ProviderError
from retrieval.ingest.extraction.llm_checks import Claims, check_claims
from retrieval.providers.llm import Llm
from retrieval.providers.prompts import prompt
from retrieval.providers.remote import UnusableReplyError
from retrieval.records.base import Progress, stable_id
from retrieval.records.documents import Chunk
from retrieval.records.extraction import Extraction

_STAGE = "Extracting with the LLM"
_FAILURES_IN_A_ROW = 3

Documents = Sequence[tuple[str, Sequence[Chunk]]]
Outcome = Claims | ProviderError


class ReplyCache(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, reply: str) -> None: ...


class _Call(NamedTuple):
    key: str
    data: Mapping[str, object]


class LlmExtractor:
    def __init__(self, llm: Llm, cache: ReplyCache, concurrency: int) -> None:
        self._llm = llm
        self._cache = cache
        self._concurrency = concurrency

    def calls_needed(self, documents: Documents) -> int:
        """How many calls `extract` would make, retries aside. Makes none."""
        return sum(self._cached(call.key) is None for call in self._calls(documents))

    def extract(
        self, documents: Documents, local: Sequence[Sequence[Extraction]], progress: Progress
    ) -> list[tuple[list[Extraction], list[str]]]:
        """For each document, one extraction a chunk, and warnings. `local` is what the parser found in each chunk."""
        calls = self._calls(documents)
        outcomes: dict[str, Outcome] = {call.key: claims for call in calls if (claims := self._cached(call.key))}
        progress(_STAGE, len(outcomes), len(calls))
        for key, outcome in self._ask_all(deque(call for call in calls if call.key not in outcomes)):
            outcomes[key] = outcome
            progress(_STAGE, len(outcomes), len(calls))
        return [
            self._checked(found, chunks, [outcomes[self._call(title, chunk).key] for chunk in chunks])
            for (title, chunks), found in zip(documents, local, strict=True)
        ]

    def _call(self, title: str, chunk: Chunk) -> _Call:
        data = {"title": title, "headings": chunk.headings, "passage": chunk.content}
        return _Call(stable_id(self._llm.name, prompt("extract"), json.dumps(data)), data)

    def _calls(self, documents: Documents) -> list[_Call]:
        calls = (self._call(title, chunk) for title, chunks in documents for chunk in chunks)
        return list({call.key: call for call in calls}.values())

    def _cached(self, key: str) -> Claims | None:
        reply = self._cache.get(key)
        try:
            return None if reply is None else Claims.model_validate_json(reply)
        except ValidationError:  # A damaged entry is asked for again, and replaced.
            return None

    def _ask_all(self, waiting: deque[_Call]) -> Iterator[tuple[str, Outcome]]:
        """Outcomes as they arrive. Only this thread starts calls, so none starts after Ctrl-C."""
        running: dict[Future[Claims], str] = {}
        failures: list[ProviderError] = []
        while running or (waiting and len(failures) < _FAILURES_IN_A_ROW):
            while waiting and len(running) < self._concurrency and len(failures) < _FAILURES_IN_A_ROW:
                call = waiting.popleft()
                running[self._start(call)] = call.key
            arrived = {running.pop(future): future for future in wait(running, return_when=FIRST_COMPLETED).done}
            # All are cached before any is reported, since reporting may be what stops the run.
            for key, outcome in [(key, self._keep(key, future)) for key, future in arrived.items()]:
                # An unusable reply is about one passage, and shows that the service works.
                failures = [] if isinstance(outcome, Claims | UnusableReplyError) else [*failures, outcome]
                yield key, outcome
        for call in waiting:
            yield call.key, failures[-1]

    def _start(self, call: _Call) -> Future[Claims]:
        """On a daemon thread: a pool's threads would hold up the exit until their requests end."""
        future: Future[Claims] = Future()

        def ask() -> None:
            try:
                future.set_result(self._llm.ask(prompt("extract"), call.data, Claims))
            except Exception as error:  # noqa: BLE001 - raised again by `result`.
                future.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        return future

    def _keep(self, key: str, future: Future[Claims]) -> Outcome:
        try:
            claims = future.result()
        except ProviderError as error:
            return error
        self._cache.put(key, claims.model_dump_json())
        return claims

    def _checked(
        self, local: Sequence[Extraction], chunks: Sequence[Chunk], outcomes: Sequence[Outcome]
    ) -> tuple[list[Extraction], list[str]]:
        extractions = list(local)
        causes: Counter[str] = Counter()
        entities = relations = 0
        for position, (chunk, outcome) in enumerate(zip(chunks, outcomes, strict=True)):
            if isinstance(outcome, ProviderError):
                causes[str(outcome)] += 1
                continue
            checked = check_claims(outcome, chunk.content, extractions[position])
            entities += checked.dropped_entities
            relations += checked.dropped_relations
            if checked.is_unfounded:
                causes[f"{self._llm.name} named nothing that is in the text."] += 1
            else:
                extractions[position] = checked.extraction
        warnings = [
            f"Local extraction was used for {count} of {len(chunks)} passages: {cause}"
            for cause, count in causes.most_common()
        ]
        if entities or relations:
            warnings.append(
                f"Dropped what {self._llm.name} claimed and the passages do not back "
                f"(entities: {entities}, relations: {relations})."
            )
        return extractions, warnings
