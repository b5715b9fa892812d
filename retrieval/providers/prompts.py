"""The instructions of each LLM step. They have no blanks to fill: users' text travels beside them, as JSON."""

from functools import cache

from retrieval.bundle import BUNDLE


@cache
def prompt(name: str) -> str:
    """The step's own instructions, then the rules that every step shares."""
    return f"{prose_prompt(name)}\n\n{prose_prompt('shared_rules')}"


@cache
def prose_prompt(name: str) -> str:
    """Without the shared rules, which ask for JSON."""
    return (BUNDLE / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
