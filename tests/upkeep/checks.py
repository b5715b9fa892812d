"""Ways to see all that a library shows, and to run its commands quickly."""

import json
import os
from unittest import mock

from click.testing import CliRunner

from retrieval.errors import HoplightError
from retrieval.interfaces.cli import hoplight
from retrieval.records.search import SearchOptions

KEYWORD = SearchOptions(strategy="keyword")


def found(library, query, filters=None):
    return [hit.content for hit in library.search(query, filters, KEYWORD).hits]


def texts(library):
    return {d.title: [p.content for p in library.browse.document_passages(d.id)] for d in library.documents()}


def names(library):
    return {entity.name for entity in library.browse.entities(limit=10_000)}


def statuses(outcomes):
    return sorted(outcome.status for outcome in outcomes)


def assert_healthy(library):
    assert library.doctor(repair=False).problems == ()


def everything_shown(library, question, filters=None):
    """What any search or view says about the question, as one text."""
    shown = [library.graph(question, filters)]
    for strategy in ("semantic", "keyword", "hybrid", "graph", "multihop"):
        shown.append(library.search(question, filters, SearchOptions(strategy=strategy)))
    for entity in library.browse.entities(limit=10_000, **({"filters": filters} if filters else {})):
        shown += [entity, *library.browse.relations_of(entity.id, *filter(None, [filters]))]
    return "\n".join(record.model_dump_json() for record in shown)


def exported(library, folder):
    library.export_graph(folder / "graph.graphml")
    return (folder / "graph.graphml").read_text(encoding="utf-8")


def command(home, *arguments, env=None, status=0):
    """Run a command in this process, which has the models loaded. Gives what it printed, or its error."""
    with mock.patch.dict(os.environ, {"HOPLIGHT_HOME": str(home)} | (env or {})):
        result = CliRunner().invoke(hoplight, [str(argument) for argument in arguments])
    if result.exception and not isinstance(result.exception, HoplightError | SystemExit):
        raise result.exception
    assert result.exit_code == status, (result.output, result.exception)
    if "--json" in arguments and result.stdout:
        return json.loads(result.stdout)
    return result.output + (str(result.exception) if isinstance(result.exception, HoplightError) else "")
