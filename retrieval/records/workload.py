"""How much reading a job needs. Past a limit it says how long that would take, and waits to be told to go ahead."""

from typing import NamedTuple

from retrieval.errors import InputError

# One read is one question put to one document.
MOST_DOCUMENTS_UNASKED, MOST_CELLS_UNASKED = 200, 1_000
# On two cores, where nothing has been timed yet.
SECONDS_A_READ = 2.0


class Workload(NamedTuple):
    reads: int
    seconds_each: float = SECONDS_A_READ

    @property
    def duration(self) -> str:
        minutes = self.reads * self.seconds_each / 60
        if minutes < 1.5:
            return "a minute or less"
        return f"about {minutes:.0f} minutes" if minutes < 90 else f"about {minutes / 60:,.1f} hours"

    def ask_first(self, limit: int, unit: str, *, go_ahead: bool) -> None:
        if self.reads > limit and not go_ahead:
            raise LongJobError(f"This needs {self.reads:,} {unit} to be read, which would take {self.duration}.", limit)


class LongJobError(InputError):
    """`estimate` is for an interface that can ask its user."""

    def __init__(self, estimate: str, limit: int) -> None:
        self.estimate = estimate
        super().__init__(
            f"{estimate} Past {limit:,}, Hoplight asks first: narrow the documents with a filter, or ask again with "
            "go_ahead (--yes on the command line)."
        )
