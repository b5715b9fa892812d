"""Matching a row's question and id with what the library has. A row that fails raises an InputError."""

import json
import re
from collections.abc import Mapping

from pydantic import ValidationError

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.judging.items import document_item, load_items
from retrieval.judging.places import by_external_id
from retrieval.judging.questions import question_named
from retrieval.judging.trec import token
from retrieval.records.base import valid_text
from retrieval.records.judging import Item, Question, one_line
from retrieval.stores.tables import Tables

# What a spreadsheet makes of an id that looks like a number.
_NUMBER = re.compile(r"[\d.,]+(E[+-]?\d+)?", re.IGNORECASE)


class UnknownIdError(InputError):
    """A row names a question or a document that the library does not have."""


class Matcher:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._known = {token(id_): question for id_, question in tables.questions.all().items()}
        self._by_text: dict[str, Question] = {}
        self._outside = {token(id_): documents[0] for id_, documents in by_external_id(tables).items()}
        self._items: dict[tuple[str, str], Item | None] = {}
        # By id, all that the rows have named so far.
        self.questions: dict[str, Question] = {}

    @property
    def items(self) -> list[Item]:
        return [item for item in self._items.values() if item]

    def question(self, fields: Mapping[str, str]) -> Question:
        id_, text = fields.get("question_id", ""), fields.get("question", "")
        if not text:
            question = self._with_id(id_)
        elif id_:
            question = self._with_id_and_text(one_line(id_), checked_query(text))
        else:
            question = self._with_text(text)
        if need := fields.get("need"):
            question = question._replace(need=valid_text(need))
        elif question.id in self.questions:
            return self.questions[question.id]
        self.questions[question.id] = self._known[token(question.id)] = question
        return question

    def item(self, fields: Mapping[str, str]) -> Item:
        if not (id_ := fields.get("docid", "")):
            raise InputError("The document's id is missing.")
        key = (id_, fields.get("anchor", ""))
        if key not in self._items:
            self._items[key] = _anchored(id_, key[1], fields.get("text", "")) or self._in_library(id_)
        if (item := self._items[key]) is None:
            raise UnknownIdError(f"No document or passage in the library has the id {id_!r}.")
        return item

    def _with_id(self, id_: str) -> Question:
        if not id_:
            raise InputError("The question is missing.")
        if (question := self._known.get(token(id_))) is None:
            raise UnknownIdError(f"No question has the id {id_!r}.")
        return question

    def _with_id_and_text(self, id_: str, text: str) -> Question:
        question = self._known.get(token(id_), Question(id_, text))
        if question.text.casefold() != text.casefold():
            raise InputError(f"The id {id_!r} belongs to another question, “{question.text}”. Give this one a new id.")
        self._by_text.setdefault(text.casefold(), question)
        return question

    def _with_text(self, text: str) -> Question:
        """A column called "query" holds ids in some files."""
        key = checked_query(text).casefold()
        if key not in self._by_text:
            self._by_text[key] = self._known.get(token(text)) or question_named(self._tables, text)
        return self._by_text[key]

    def _in_library(self, id_: str) -> Item | None:
        if document := self._outside.get(token(id_)) or self._tables.documents.all().get(id_):
            return document_item(self._tables, document)
        return load_items(self._tables, [id_]).get(id_)


def anchor_of(item: Item) -> str:
    """What another library needs, beside the text, to know the item again."""
    return item.model_dump_json(exclude={"text"}, exclude_defaults=True)


def public_id(item: Item) -> str:
    return (item.external_id or item.document_id) if item.kind == "document" else item.id


def _anchored(id_: str, anchor: str, text: str) -> Item | None:
    """The item of an exported row, unless its id has since been changed to another."""
    if not anchor:
        return None
    try:
        item = Item.model_validate({**json.loads(anchor), "text": text})
    except (ValueError, TypeError, ValidationError) as error:
        raise InputError("The anchor cell is damaged. Empty it, and the docid is used.") from error
    mangled = _NUMBER.fullmatch(id_) and _NUMBER.fullmatch(public_id(item)) and _is_near(id_, public_id(item))
    return item if id_ == public_id(item) or mangled else None


def _is_near(shown: str, original: str) -> bool:
    """Whether a spreadsheet could show `original` so: without its leading zeros, or in scientific notation."""
    return "e" in shown.lower() or shown == original.lstrip("0")
