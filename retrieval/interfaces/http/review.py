"""The grid, saved review tables, and verdicts on answers. Those routes that write must be switched on."""

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from retrieval.errors import AccessError, InputError
from retrieval.interfaces.http.serving import Query, Served
from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.grid import GridCell, ReaderScore, ReviewTable, Verdict
from retrieval.records.judging import DEFAULT_JUDGE


def _accepts_judging(request: Request) -> None:
    if not request.app.state.pool.library.settings.accept_judging:
        raise AccessError("This server changes nothing in its library. HOPLIGHT_ACCEPT_JUDGING=true lets it.")


router = APIRouter(tags=["Review"])
_WRITES = [Depends(_accepts_judging)]


class GridRequest(Record):
    """A question can begin with "number:", "date:" or "yes or no:", and "field: LABEL" copies a field."""

    questions: tuple[Query, ...] = Field(default=(), examples=[["Who is the publisher?"]])
    filters: Filters = Filters()
    table: Query | None = Field(
        default=None, description="A saved table, for its columns and filters.", examples=[None]
    )
    go_ahead: bool = Field(default=False, description="Read however many cells are unread.")


class TableName(Record):
    name: Query


class SaveRequest(TableName):
    columns: tuple[Query, ...]
    filters: Filters = Filters()
    replace: bool = False


class AnswerName(Record):
    """`document` is an id or a title. Without one, the question is put to the whole library."""

    question: Query
    document: Query | None = None
    judge: Query = DEFAULT_JUDGE


class CorrectRequest(AnswerName):
    answer: Query | None = Field(description="null where the documents do not say.")


class EvaluateRequest(Record):
    readers: tuple[Query, ...] = ()
    go_ahead: bool = False


@router.post("/grid")
async def grid(request: GridRequest, served: Served) -> list[GridCell]:
    """A short answer to each question from each document, with the documents in date order."""

    def fill() -> list[GridCell]:
        columns, filters = served.library.tables.extended(request.table, request.questions, request.filters)
        return served.library.grid(columns, filters, go_ahead=request.go_ahead)

    return await served.run(fill)


@router.get("/tables")
async def tables(served: Served) -> list[ReviewTable]:
    """The saved review tables."""
    return await served.run(served.library.tables.all)


@router.post("/tables/save", dependencies=_WRITES)
async def save_table(request: SaveRequest, served: Served) -> ReviewTable:
    """Save columns and filters under a name."""
    return await served.run(lambda: served.library.tables.save(**dict(request)))


@router.post("/tables/delete", dependencies=_WRITES)
async def delete_table(request: TableName, served: Served) -> None:
    """Delete a table. Its judged answers stay."""
    await served.run(lambda: served.library.tables.delete(request.name))


@router.get("/answers")
async def answers(served: Served) -> list[Verdict]:
    """The confirmations and corrections that are in force."""
    return await served.run(served.library.answers.in_force)


@router.post("/answers/confirm", dependencies=_WRITES)
async def confirm(request: AnswerName, served: Served) -> Verdict:
    """Say that the answer which Hoplight gives now is right."""
    return await served.run(lambda: served.library.answers.confirm(**dict(request)))


@router.post("/answers/correct", dependencies=_WRITES)
async def correct(request: CorrectRequest, served: Served) -> Verdict:
    """Give the right answer. It then shows wherever that answer does, and counts in sums."""
    return await served.run(lambda: served.library.answers.correct(**dict(request)))


@router.post("/answers/withdraw", dependencies=_WRITES)
async def withdraw(request: AnswerName, served: Served) -> None:
    """Take back a confirmation or a correction."""
    await served.run(lambda: served.library.answers.withdraw(**dict(request)))


@router.post("/answers/evaluate")
async def evaluate(request: EvaluateRequest, served: Served) -> list[ReaderScore]:
    """How often the server's reader or LLM is right, wrong and silent on the judged answers."""
    settings = served.library.settings
    # A client must not make the server download a model, or spend a key that its owner has not chosen to use.
    allowed = [name for name in (settings.llm, settings.reader_model) if name != "none"]
    if not set(request.readers).issubset(allowed):
        raise InputError(f"This server reads only with {' and '.join(allowed)}.")
    return await served.run(lambda: served.library.answers.evaluate(request.readers, go_ahead=request.go_ahead))
