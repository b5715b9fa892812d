"""Flags that commands share. Those for filters and options are named after their fields, and validate as a record."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pydantic import BaseModel

Command = Callable[..., Any]

CHOSEN_LIBRARY = "hoplight.library"
# A query may start with a hyphen, and is then still a query.
QUERY_COMMAND = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
# The records' own choices, which are too slow to import for help alone. A test keeps the two alike.
_STRATEGIES = ("hybrid", "semantic", "keyword", "graph", "multihop", "auto")
_KEYWORD_FIELDS = ("content", "title", "tags")
RERANKERS = ("none", "cross-encoder", "llm", "mmr")


def given[T: "BaseModel"](record: type[T], flags: Mapping[str, Any]) -> T:
    """The record from those of its flags that were given, so that the rest keep the library's defaults."""
    # `--field` takes both a filter, Label=Value, and where a search's keywords are matched.
    own = [each for each in flags.get("fields", ()) if (each in _KEYWORD_FIELDS) == ("strategy" in record.model_fields)]
    flags = {**flags, "fields": tuple(own)} if "strategy" in flags else flags
    return record.model_validate({n: v for n, v in flags.items() if n in record.model_fields and v not in (None, ())})


def _choose_library(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name is not None:
        context.meta[CHOSEN_LIBRARY] = name


# Accepted both before and after the command's name.
library_option = click.option(
    "--library", metavar="NAME", expose_value=False, callback=_choose_library, help="The library to use."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def host_option(secret: str) -> Callable[[Command], Command]:
    help_ = f"The address to listen on. Beyond this machine, it needs {secret}."
    return click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help=help_)


def _many(flag: str, field: str, help_: str, choices: Sequence[str] = ()) -> Callable[[Command], Command]:
    kind = click.Choice(choices) if choices else str
    return click.option(flag, field, multiple=True, type=kind, help=f"{help_} Can be repeated.")


filter_options = together(
    _many("--book", "books", "A document's exact title, or its id."),
    _many("--chapter", "chapters", "Text in a chapter or section heading."),
    _many("--author", "authors", "An author's exact name."),
    _many("--entity", "entities", "An entity that the passage mentions."),
    _many("--theme", "themes", "The id of a theme, from `hoplight themes`."),
    _many("--type", "types", "A document type."),
    _many("--domain", "domains", "A document's domain."),
    _many("--tag", "tags", "A document's tag."),
    _many(
        "--field",
        "fields",
        'A field\'s value or bound, as "Label=Value" or "Age>=60". In a search, also where to match keywords: '
        "content, title or tags.",
    ),
    click.option("--after", "created_after", metavar="YYYY-MM-DD", help="Created on or after this day."),
    click.option("--before", "created_before", metavar="YYYY-MM-DD", help="Created on or before this day."),
    click.option("--min-confidence", type=float, help="The least confidence that a document may have."),
    _many("--exclude", "exclude_ids", "The id of a passage or document to leave out."),
)

search_options = together(
    click.option("--strategy", type=click.Choice(_STRATEGIES), help="How to rank. [default: hybrid]"),
    click.option("--top-k", type=int, help="How many hits. [default: 10]"),
    click.option("--min-similarity", type=float, help="The least cosine that a semantic or hybrid hit may have."),
    click.option("--ef", type=int, help="The breadth of an HNSW search."),
    click.option("--fusion", type=click.Choice(["score", "rrf"]), help="How hybrid joins its two rankings."),
    click.option("--semantic-weight", type=float, help="Hybrid's weight for meaning, 0 to 1."),
    click.option("--keyword-weight", type=float, help="Hybrid's weight for words, 0 to 1."),
    click.option("--depth", type=int, help="Hops of the graph strategy's sub-graph."),
    _many("--edge-type", "edge_types", "A relation type for the graph strategy to follow."),
    click.option("--damping", type=float, help="How far heat travels, up to 0.95."),
    click.option("--max-hops", type=int, help="Passages in a multihop chain."),
    click.option("--passages-per-hop", type=int, help="Chains that multihop follows at each hop."),
    _many("--expand", "expand", "A source of words to add to the query.", ("synonyms", "graph", "llm")),
    click.option("--rerank", type=click.Choice(RERANKERS), help="A second look at the best passages."),
    click.option("--normalisation", type=click.Choice(["minmax", "softmax"]), help="How scores are scaled to 0-1."),
    click.option("--focus/--no-focus", default=None, help="Prefer the documents that the query means."),
    click.option("--recency-boost", type=float, help="Favour newer documents, 0 to 1."),
    click.option("--authority-boost", type=float, help="Favour documents with more authority, 0 to 1."),
)

graph_options = together(
    click.option("--hops", type=int, help="Hops of the sub-graph. [default: 2]"),
    click.option("--seeds", "max_seeds", type=int, help="The most starting entities. [default: 10]"),
    click.option("--damping", type=float, help="How far heat travels, up to 0.95."),
    click.option("--destinations", type=int, help="How many of the hottest entities get a path. [default: 5]"),
    click.option("--max-facts", type=int, help="How many facts. [default: 10]"),
    click.option("--no-answer", "answer", flag_value=False, default=None, help="Give seeds, heat and paths only."),
    _many("--entity-type", "entity_types", "An entity type to keep."),
    _many("--relation-type", "relation_types", "A relation type to keep."),
)

extractor_options = together(
    click.option("--extractor", type=click.Choice(["local", "llm"]), help="What finds entities and relations."),
    click.option("--estimate", is_flag=True, help="Only say how many calls extraction by LLM would make."),
    click.option("--yes", is_flag=True, help="Do not ask before sending passages to the LLM."),
)
