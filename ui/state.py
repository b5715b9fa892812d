"""The URL is a page's state: widgets show what it says, and change it."""

import json
from collections.abc import Callable, Hashable
from typing import Any, TypedDict, cast, get_origin

import streamlit as st
from pydantic import BaseModel, ValidationError

from retrieval.errors import describe_invalid
from retrieval.workbench import Workbench
from ui.links import current_parameters, encoded
from ui.text import plain

_REMEMBERED = "remembered"


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def read[T: BaseModel](model: type[T]) -> T:
    """The record that the URL describes. A value that it cannot take is dropped, with a message."""
    given = {
        name: values if get_origin(field.annotation) is tuple else values[-1]
        for name, field in model.model_fields.items()
        if (values := st.query_params.get_all(name))
    }
    try:
        return model.model_validate({name: _decoded(name, value) for name, value in given.items()})
    except ValidationError as error:
        # An error with no location is about the values together.
        wrong = {str(problem["loc"][0]) for problem in error.errors() if problem["loc"]} or set(given)
        st.warning(plain(f"Part of this link was ignored. {describe_invalid(error)}."), icon=":material/link_off:")
        update(**dict.fromkeys(wrong))
        return read(model)


def update(**changes: object) -> None:
    """Set parameters, as one step of the browser's history. An empty value removes its parameter."""
    parameters = current_parameters() | {name: encoded(value) for name, value in changes.items()}
    st.query_params.from_dict({name: values for name, values in parameters.items() if values})


def bound(name: str, value: object, *, version: object = "", **also: object) -> Binding:
    """Arguments that make a widget show `value`, and set the parameter `name`, and `also`, when it is changed."""
    key = f"url_{name}{version}"
    show(key, list(value) if isinstance(value, tuple) else value)
    return {"key": key, "on_change": lambda: update(**{name: st.session_state[key]}, **also)}


def show(key: str, value: object) -> None:
    # Setting it needlessly would wipe what the user is typing.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value


def remembered[T](library: Workbench, slot: str, asked: Hashable, compute: Callable[[], T], doing: str) -> T:
    """This tab's last result in `slot`, so that a click elsewhere neither recomputes it nor calls an LLM again."""
    key = (library.resources.catalog, library.browse.revision(), library.resources.settings.llm, asked)
    slots: dict[str, tuple[object, Any]] = st.session_state.setdefault(_REMEMBERED, {})
    # The spinner's place is always there, or what follows it would be rebuilt when it goes.
    with st.container(key=f"busy_{slot}"):
        if slot not in slots or slots[slot][0] != key:
            with st.spinner(doing):
                slots[slot] = key, compute()
    return cast(T, slots[slot][1])


def forget_results() -> None:
    st.session_state.pop(_REMEMBERED, None)


def _decoded(name: str, value: str | list[str]) -> object:
    return [_section(text) for text in value] if name == "sections" else value


def _section(text: str) -> object:
    """What is not a section stays as it is, for validation to refuse."""
    try:
        document_id, *headings = json.loads(text)
    except (ValueError, TypeError):
        return text
    return {"document_id": document_id, "headings": headings}
