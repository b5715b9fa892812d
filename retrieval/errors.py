"""Failures that a user can act on. Each message names the cause and the remedy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class HoplightError(Exception):
    """Base of every expected failure; interfaces show its message and no traceback."""


class InputError(HoplightError):
    """A file, query or option cannot be used as given."""


class PasswordRequiredError(InputError):
    """A file opens only with a password that was not given, or was wrong."""


class ReadOnlyError(HoplightError):
    """A change was asked for, and the settings forbid changes."""

    def __init__(self) -> None:
        super().__init__("Hoplight is set to read-only, so nothing was changed. The setting is HOPLIGHT_READ_ONLY.")


class AccessError(HoplightError):
    """A visitor to the app or the API may not come in."""


class TooManyGuessesError(AccessError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"There were too many wrong tries. Wait {seconds} s, and try again.")
        self.seconds = seconds


class StoreError(HoplightError):
    """The catalog, Milvus or FalkorDB cannot be reached or written."""


class IndexFailedError(StoreError):
    """Milvus or FalkorDB failed. The catalog is unharmed, and they can be rebuilt from it."""


class ProviderError(HoplightError):
    """A model or a remote service failed, or gave an unusable reply."""


def describe_invalid(error: "ValidationError") -> str:
    """One line for a pydantic error, with field names and without the values, which may be keys."""
    problems = []
    for problem in error.errors():
        field = ".".join(str(part) for part in problem["loc"])
        problems.append(f"{field}: {problem['msg']}" if field else problem["msg"])
    return "; ".join(problems)
