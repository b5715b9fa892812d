"""What each step of an answer found, and how long it took."""

import time

from retrieval.records.answer import FunnelStep


class Funnel:
    def __init__(self) -> None:
        self.steps: list[FunnelStep] = []
        self._since = time.perf_counter()

    def passed(self, name: str, **counts: int) -> None:
        """A step has ended. It began when the one before it ended."""
        now = time.perf_counter()
        named = {what.replace("_", " "): count for what, count in counts.items()}
        self.steps.append(FunnelStep(name=name, counts=named, seconds=now - self._since))
        self._since = now
