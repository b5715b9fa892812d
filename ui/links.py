"""Links between pages. A view is its URL parameters: `q`, and the fields of its filters and options by name."""

import json
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

import streamlit as st
from pydantic import BaseModel

from retrieval.records.filters import Filters, Section
from retrieval.records.graph import GraphOptions
from retrieval.records.search import SearchOptions

DOCUMENT_LIBRARY = "document_library"
KNOWLEDGE_GRAPH = "knowledge_graph"

type Parameters = dict[str, list[str]]


class Link(NamedTuple):
    """`page` is a script's name in pages/, without its ending."""

    page: str
    parameters: Mapping[str, list[str]]

    @property
    def url(self) -> str:
        """Relative, for HTML. Following it starts a new session, so prefer `show` and `open`."""
        return f"{self.page}?{urlencode(self._with_library(), doseq=True)}"

    def show(self, label: str, icon: str | None = None, help: str | None = None) -> None:
        """`label` is Markdown: pass users' text through `plain`."""
        st.page_link(f"pages/{self.page}.py", label=label, icon=icon, help=help, query_params=self._with_library())

    def open(self) -> None:
        st.switch_page(f"pages/{self.page}.py", query_params=self._with_library())

    def _with_library(self) -> Parameters:
        return {"library": [st.session_state["library"]], **self.parameters}


def to_documents(
    question: str, filters: Filters | None = None, options: SearchOptions | None = None, **more: object
) -> Link:
    return Link(DOCUMENT_LIBRARY, _parameters(question, filters, options, more))


def to_graph(
    question: str, filters: Filters | None = None, options: GraphOptions | None = None, **more: object
) -> Link:
    return Link(KNOWLEDGE_GRAPH, _parameters(question, filters, options, more))


def current_parameters() -> Parameters:
    """This view's parameters: `Link(page, current_parameters())` leads back to it."""
    return {name: st.query_params.get_all(name) for name in st.query_params}


def parameter(model: type[BaseModel], name: str) -> str:
    """The URL parameter of a record's field. `fields` is already that of a search's options."""
    return "field" if model is Filters and name == "fields" else name


def encoded(value: object) -> list[str]:
    """A field's value as the values of a URL parameter."""
    if isinstance(value, list | tuple):
        return [text for item in value for text in encoded(item)]
    if isinstance(value, Section):
        return [json.dumps([value.document_id, *value.headings], ensure_ascii=False, separators=(",", ":"))]
    return [] if value is None or value == "" else [str(value)]


def _parameters(
    question: str, filters: Filters | None, options: BaseModel | None, more: dict[str, object]
) -> Parameters:
    given = {name: value for name, value in options if name in options.model_fields_set} if options else {}
    filtering = {parameter(Filters, name): value for name, value in filters or Filters()}
    fields = {"q": question, **filtering, **given, **more}
    return {name: values for name, value in fields.items() if (values := encoded(value))}
