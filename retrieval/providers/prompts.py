"""The instructions of each LLM step. They have no blanks to fill: users' text travels beside them, as JSON."""

from functools import cache

from retrieval.bundle import BUNDLE


@cache
def prompt(name: str) -> str:
    """The step's own instructions, then the rules that every step shares."""
    paths = [BUNDLE / "prompts" / f"{part}.txt" for part in (name, "shared_rules")]
    return "\n\n".join(path.read_text(encoding="utf-8").strip() for path in paths)
