"""Themes, profiles and changes, answering as the commands of the same names do with `--json`."""

from fastapi import APIRouter
from pydantic import Field

from retrieval.interfaces.http.serving import Query, Served, Text
from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.overview import Cast, DocumentChanges, EntityProfile, Theme

router = APIRouter(tags=["Overview"])


class ThemesRequest(Record):
    filters: Filters = Filters()


class ProfileRequest(ThemesRequest):
    entity: Query = Field(examples=["brand loyalty"])


class CastRequest(ThemesRequest):
    types: tuple[Text, ...] = ("person",)
    limit: int = 50


class ChangesRequest(Record):
    """`before` and `after` are documents' ids or titles."""

    before: Query
    after: Query
    topic: Text = ""


@router.post("/themes")
async def themes(request: ThemesRequest, served: Served) -> list[Theme]:
    """What the documents are about, the largest theme first. A theme's `id` can go in `filters.themes`."""
    return await served.run(lambda: served.library.themes(request.filters))


@router.post("/profile")
async def profile(request: ProfileRequest, served: Served) -> EntityProfile:
    """An entity's facts, documents and timeline."""
    return await served.run(lambda: served.library.profile(request.entity, request.filters))


@router.post("/cast")
async def cast(request: CastRequest, served: Served) -> Cast:
    """The most mentioned entities of some types, and the relations among them."""
    return await served.run(lambda: served.library.cast(*request.types, filters=request.filters, limit=request.limit))


@router.post("/changes")
async def changes(request: ChangesRequest, served: Served) -> DocumentChanges:
    """The sentences added, removed and reworded between two documents."""
    return await served.run(lambda: served.library.changes(request.before, request.after, request.topic))
