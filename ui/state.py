"""The URL is a page's state: widgets show what it says, and change it."""

import json
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import Any, TypedDict, cast, get_origin

import streamlit as st
from pydantic import BaseModel, ValidationError

from retrieval.errors import describe_invalid
from retrieval.records.filters import Filters
from retrieval.workbench import Workbench
from ui.links import current_parameters, encoded, parameter
from ui.text import plain

_REMEMBERED = "remembered"
_VISIT = "visit"
_LAST_UPDATE = "last_update"
_RERUNS, _IS_UNASKED = "reruns_unasked", "is_unasked_run"
_DROPPED, _TO_REPEAT = "dropped_values", "dropped_values_to_repeat"


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def read[T: BaseModel](model: type[T]) -> T:
    """The record that the URL describes. A value that it cannot take is dropped, with a message.

    A filter is dropped only when the user says so.
    """
    if message := st.session_state.get(_TO_REPEAT, {}).pop(model.__name__, None):
        st.warning(message, icon=":material/link_off:")
    given = {
        name: _decoded(name, values if get_origin(field.annotation) is tuple else values[-1])
        for name, field in model.model_fields.items()
        if (values := st.query_params.get_all(parameter(model, name)))
    }
    try:
        return model.model_validate(given)
    except ValidationError as error:
        before, after = st.session_state.get(_LAST_UPDATE, ({}, {}))
        in_url = {name: parameter(model, name) for name in model.model_fields}
        just_set = [name for name in given if before.get(in_url[name]) != after.get(in_url[name])]
        wrong = {str(problem["loc"][0]) for problem in error.errors() if problem["loc"]}
        # An error with no location is about values together, and dropping one of them is enough.
        wrong = wrong or set(just_set) or _one_to_drop(model, given)
        if model is Filters and not wrong <= set(just_set):
            _refuse_link(error, [in_url[name] for name in wrong])
        what = "That change was not made" if just_set else "Part of this link was ignored"
        message = st.session_state.setdefault(_DROPPED, {})[model.__name__] = plain(
            f"{what}. {describe_invalid(error)}."
        )
        st.warning(message, icon=":material/link_off:")
        update(**{in_url[name]: before.get(in_url[name]) if name in just_set else None for name in wrong})
        st.session_state.pop(_LAST_UPDATE)
        return read(model)


def _refuse_link(error: ValidationError, parameters: list[str]) -> None:
    """Without one of its filters, a link would search more widely than its maker meant."""
    message = f"This link has a filter that cannot be used, so nothing was searched. {describe_invalid(error)}."
    st.error(plain(message), icon=":material/link_off:")
    st.button("Go on without that filter", type="primary", on_click=update, kwargs=dict.fromkeys(parameters))
    st.stop()


def _one_to_drop(model: type[BaseModel], given: Mapping[str, object]) -> set[str]:
    for dropped in reversed(list(given)):
        with suppress(ValidationError):
            model.model_validate({name: value for name, value in given.items() if name != dropped})
            return {dropped}
    return set(given)


def update(**changes: object) -> None:
    """Set parameters, as one step of the browser's history. An empty value removes its parameter."""
    now = current_parameters()
    before, after = st.session_state.get(_LAST_UPDATE, (None, None))
    # A second click can leave the browser before the first has changed its address.
    parameters = (after if now == before else now) | {name: encoded(value) for name, value in changes.items()}
    parameters = {name: values for name, values in parameters.items() if values}
    st.session_state[_LAST_UPDATE] = now, parameters
    st.query_params.from_dict(parameters)


def begin_page(title: str) -> None:
    """Each visit to a page has widgets of its own, since the browser forgets their values on leaving it."""
    last, visits = st.session_state.get(_VISIT, ("", 0))
    st.session_state[_VISIT] = title, visits + (title != last)
    st.session_state[_IS_UNASKED] = st.session_state.pop(_RERUNS, False)
    # An answer that arrives must not wipe a message before the user has read it.
    if not st.session_state[_IS_UNASKED]:
        st.session_state[_DROPPED] = {}
    st.session_state[_TO_REPEAT] = dict(st.session_state.get(_DROPPED, {}))
    # The address has changed by other means, such as the Back button.
    if st.session_state.get(_LAST_UPDATE, (None, None))[1] != current_parameters():
        st.session_state.pop(_LAST_UPDATE, None)


def rerun_unasked() -> None:
    """Run the page again with no click. The browser may not have drawn its widgets yet, so their values are resent."""
    st.session_state[_RERUNS] = True
    st.rerun()


def bound(name: str, value: object, *, version: object = "", **also: object) -> Binding:
    """Arguments that make a widget show `value`, and set the parameter `name`, and `also`, when it is changed."""
    shown = list(value) if isinstance(value, tuple) else value
    key = st.session_state[f"widget_of_{name}"] = showing(f"{name}{version}", shown)
    if st.session_state.get(_IS_UNASKED):
        st.session_state[key] = shown

    def change() -> None:
        # A click that crosses a new run also carries the widget that this run replaced, with its old value.
        if (now := st.session_state.get(key, shown)) != shown or key == st.session_state[f"widget_of_{name}"]:
            update(**{name: now}, **also)

    return {"key": key, "on_change": change}


def showing(name: str, value: object) -> str:
    """The key of a widget that is to show `value`."""
    key = f"url_{name}_{st.session_state[_VISIT][1]}"
    # Setting it needlessly would wipe what the user is typing.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return key


def remembered[T](library: Workbench, slot: str, asked: Hashable, compute: Callable[[], T], doing: str) -> T:
    """This tab's last result in `slot`, so that a click elsewhere neither recomputes it nor calls an LLM again."""
    key = (library.version, library.settings.llm, asked)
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
