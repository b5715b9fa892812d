"""Help comes at once, because it loads nothing heavy."""

import subprocess
import sys
from typing import get_args

import click
import pytest

from retrieval.interfaces.cli import hoplight
from retrieval.judging.evaluation import EvaluationOptions
from retrieval.records.answer import AnswerOptions
from retrieval.records.search import SearchOptions

HEAVY = ("numpy", "pandas", "streamlit", "fastapi", "mcp", "sqlalchemy", "pydantic_settings")
SHOW_HELP = """
import sys
from retrieval.interfaces.cli import hoplight

hoplight(["--help"], standalone_mode=False)
assert "pydantic" not in sys.modules
for name in hoplight.list_commands(None):
    hoplight([name, "--help"], "hoplight", standalone_mode=False)
    assert sys.modules.keys().isdisjoint(sys.argv), name
"""


def test_every_command_has_help_that_loads_no_engine():
    done = subprocess.run([sys.executable, "-c", SHOW_HELP, *HEAVY], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Usage: hoplight reindex" in done.stdout


def test_a_mistyped_command_gets_a_suggestion():
    with pytest.raises(click.UsageError) as refusal:
        hoplight(["serch"], standalone_mode=False)
    assert "'search'" in refusal.value.format_message()


@pytest.mark.parametrize(
    ("command", "record"), [("search", SearchOptions), ("eval", EvaluationOptions), ("ask", AnswerOptions)]
)
def test_flags_offer_their_record_s_own_choices(command, record):
    choosing = [flag for flag in hoplight.get_command(None, command).params if isinstance(flag.type, click.Choice)]
    flags = [flag for flag in choosing if flag.name in record.model_fields]
    assert flags
    for flag in flags:
        choices = record.model_fields[flag.name].annotation
        assert tuple(flag.type.choices) == get_args(get_args(choices)[0] if flag.multiple else choices)
