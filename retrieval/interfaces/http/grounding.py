"""Grounding a question in a SQL database, answering as `hoplight ground --json` does."""

from fastapi import APIRouter, Response
from pydantic import AliasChoices, ConfigDict, Field

from retrieval.interfaces.http.serving import Query, Served, Text
from retrieval.interfaces.sql_tool import ground_known
from retrieval.records.base import Record
from retrieval.records.grounding import Grounding

router = APIRouter(tags=["Databases"])


class GroundRequest(Record):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "Who bought the most?", "database": "shop"}]})

    query: Query = Field(validation_alias=AliasChoices("query", "question"))
    database: Text | None = Field(
        default=None, description="A name that the server knows, never a path or URL. Needed if it knows several."
    )
    hint: Text = ""
    conversation: tuple[Text, ...] = Field(default=(), max_length=1_000, description="Earlier turns, oldest first.")


@router.post("/ground", response_model=Grounding)
async def ground(request: GroundRequest, served: Served) -> Response:
    """Find the tables, columns, stored values and joins that a question means."""
    settings = served.library.resources.settings
    return await served.answer(
        lambda: ground_known(request.query, request.database, request.hint, request.conversation, settings)
    )
