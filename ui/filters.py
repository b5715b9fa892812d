"""The filter widgets, the chips that show what is set, and the way out of an empty result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import Any

import streamlit as st

from retrieval.records.base import stable_id
from retrieval.records.filters import FieldFacet, FieldTest, Filters, Section
from retrieval.text.values import label_key, typed
from ui.holdings import Holdings
from ui.links import parameter
from ui.state import bound, showing, update
from ui.text import plain, shortened
from ui.widgets import once_button

_NAMES = {
    "books": "Book",
    "chapters": "Chapter",
    "authors": "Author",
    "sections": "Section",
    "entities": "Entity",
    "themes": "Theme",
    "types": "Type",
    "domains": "Domain",
    "tags": "Tag",
    "fields": "Field",
    "created_after": "From",
    "created_before": "Until",
    "min_confidence": "Minimum confidence",
    "exclude_ids": "Left out",
}
_MORE = ("types", "domains", "tags", "created_after", "created_before", "min_confidence", "exclude_ids")
# Past this, a list is too long to scroll. A value that is not listed can still be typed.
_MOST_LISTED = 5_000
_LONGEST_CHIP = 70
_MOST_CHIPS_A_FIELD = 3
_FIELDS_SHOWN = 4
_SIGNS = {"=": ":", ">=": " ≥", "<=": " ≤", ">": " >", "<": " <"}


def filter_widgets(held: Holdings, filters: Filters) -> None:
    facets = held.facets

    def choose(field: str, label: str, listed: Iterable[Any], words: Callable[[Any], str], help: str | None) -> None:
        chosen = getattr(filters, field)
        st.multiselect(
            label,
            list(dict.fromkeys([*chosen, *islice(listed, _MOST_LISTED)])),
            format_func=words,
            accept_new_options=field != "sections",
            select_all=False,
            placeholder="None" if field == "exclude_ids" else "Any",
            help=help,
            # The browser knows an option by its words, and those hold counts.
            **bound(field, chosen, version=held.version[1]),
        )

    def counted(counts: Mapping[str, int], name: Callable[[str], str] = str) -> Callable[[str], str]:
        return lambda value: _with_count(name(value), counts.get(value, 0))

    choose("books", "Books", facets.books, counted(facets.books, held.book), "Numbers count passages.")
    _field_widgets(held, filters)
    _chapter_picker(held, filters, counted(facets.chapters))
    choose("authors", "Authors", facets.authors, counted(facets.authors), None)
    entity_help = "Passages that mention one. The commonest are listed; type the name of any other."
    choose("entities", "Entities", held.entities, lambda value: _with_count(*held.entity(value)), entity_help)
    if filters.sections:
        choose("sections", "Sections", (), lambda section: _section_name(held, section), "Carried over from the graph.")
    with st.expander("More filters", expanded=not set(_MORE).isdisjoint(filters.active), type="compact"):
        choose("types", "Document types", facets.types, counted(facets.types), None)
        choose("domains", "Domains", facets.domains, counted(facets.domains), None)
        choose("tags", "Tags", facets.tags, counted(facets.tags), None)
        for field, label in (("created_after", "Created on or after"), ("created_before", "Created on or before")):
            st.date_input(label, None, date.min, date.max, format="YYYY-MM-DD", **bound(field, getattr(filters, field)))
        for notice in held.library.browse.undated_notices(filters):
            st.caption(notice)
        confidence = bound("min_confidence", filters.min_confidence)
        st.number_input("Minimum confidence", 0.0, 1.0, None, 0.1, placeholder="Any", **confidence)
        choose("exclude_ids", "Left out", (), held.left_out, "Ids of passages or documents.")


@lru_cache(maxsize=4)
def _field_facets(held: Holdings) -> dict[str, FieldFacet]:
    """Those that sort documents into groups come before those in which each has a value of its own."""
    facets = held.library.browse.field_facets()
    facets.sort(key=lambda facet: facet.low is None and 2 * len(facet.values) > facet.documents)
    return {label_key(facet.label): facet for facet in facets}


def _field_widgets(held: Holdings, filters: Filters) -> None:
    """The commonest fields, those in use, and any other that is picked."""
    if not (facets := _field_facets(held)):
        return
    added = st.session_state.setdefault(f"added_fields_{held.version[0]}", [])
    wanted = [*islice(facets, _FIELDS_SHOWN), *(label_key(test.label) for test in filters.field_tests), *added]
    for key in dict.fromkeys(key for key in wanted if key in facets):
        own = [test for test in filters.field_tests if label_key(test.label) == key]
        widget = _value_picker if facets[key].low is None else _range_inputs
        widget(facets[key], own, [test for test in filters.field_tests if test not in own], f"{key}{held.version[1]}")
    if rest := [key for key in facets if key not in wanted]:
        picker = showing(f"another_field{held.version[1]}", None)
        st.selectbox(
            "Another field",
            rest,
            index=None,
            format_func=lambda key: _with_count(facets[key].label, facets[key].documents),
            placeholder=f"{len(rest):,} more",
            key=picker,
            on_change=lambda: added.append(st.session_state[picker]),
        )


def _value_picker(facet: FieldFacet, own: list[FieldTest], others: list[FieldTest], name: str) -> None:
    chosen = [test.value for test in own if test.sign == "="]
    key, kept = showing(f"field_{stable_id(name)}", chosen), [*others, *(test for test in own if test.sign != "=")]
    st.multiselect(
        plain(facet.label),
        list(dict.fromkeys([*chosen, *facet.values])),
        format_func=lambda value: _with_count(value, facet.values.get(value, 0)),
        select_all=False,
        placeholder="Any",
        help=f"{facet.documents:,} documents have this field. Numbers count documents.",
        key=key,
        on_change=lambda: _set_fields([*kept, *(FieldTest(facet.label, "=", v) for v in st.session_state[key])]),
    )


def _range_inputs(facet: FieldFacet, own: list[FieldTest], others: list[FieldTest], name: str) -> None:
    def bound_input(sign: str, words: str, extreme: object) -> None:
        now = next((typed(test.value) for test in own if test.sign == sign), None)
        is_date, kept = isinstance(extreme, date), [*others, *(test for test in own if test.sign != sign)]
        key = showing(f"field_{stable_id(name, sign)}", now and (now.day if is_date else now.number))

        def change() -> None:
            value = st.session_state[key]
            text = str(value) if is_date or value is None else f"{value:f}".rstrip("0").rstrip(".")
            _set_fields(kept if value is None else [*kept, FieldTest(facet.label, sign, text)])

        label = plain(f"{facet.label}{f' ({facet.unit})' if facet.unit else ''} {words}" if sign == ">=" else words)
        if is_date:
            hint = f"{facet.documents:,} documents, from {facet.low} to {facet.high}."
            st.date_input(label, None, date.min, date.max, key, hint, change, format="YYYY-MM-DD")
        else:
            hint = f"{facet.documents:,} documents have this field."
            placeholder = f"{extreme:,.10g}"
            st.number_input(
                label, value=None, format="%g", key=key, help=hint, on_change=change, placeholder=placeholder
            )

    for column, *bounds in zip(
        st.columns(2, gap="xsmall", vertical_alignment="bottom"),
        (">=", "<="),
        ("from", "to"),
        (facet.low, facet.high),
        strict=True,
    ):
        with column:
            bound_input(str(bounds[0]), str(bounds[1]), bounds[2])


def _set_fields(tests: Iterable[FieldTest]) -> None:
    update(**_changes({"fields": [test.text for test in tests]}))


def _changes(fields: Mapping[str, object]) -> dict[str, object]:
    return {parameter(Filters, name): value for name, value in fields.items()}


def _chapter_picker(held: Holdings, filters: Filters, words: Callable[[str], str]) -> None:
    """One is added at a time, since only this widget takes what was typed: Enter on a multiselect takes a near miss."""
    key, chosen = showing(f"chapter{held.version[1]}", None), filters.chapters
    st.selectbox(
        "Chapters",
        [name for name in held.chapters_of(filters.books)[:_MOST_LISTED] if name not in chosen],
        index=None,
        format_func=words,
        accept_new_options=True,
        filter_mode="contains",
        placeholder=f"{'; '.join(chosen)}. Add another" if chosen else "Any",
        help="Pick one, or type whole words of a heading, such as `Chapter 9` or `5.1`.",
        key=key,
        on_change=lambda: update(chapters=list(dict.fromkeys([*chosen, st.session_state[key]]))),
    )


def filter_chips(held: Holdings, filters: Filters) -> None:
    """A button for each value, which removes it. Call it inside a horizontal container."""
    for field in filters.active:
        value = getattr(filters, field)
        if isinstance(value, tuple) and len(value) > _MOST_CHIPS_A_FIELD and field not in ("chapters", "fields"):
            chip(f"{_NAMES[field]}: any of {len(value)}", f"filter_{field}", {field: None})
            continue
        for item, words in dict(_described(held, filters, field)).items():
            rest = [other for other in value if other != item] if isinstance(value, tuple) else None
            chip(words, f"filter_{field}_{stable_id(str(item))}", _changes({field: rest}))
    if len(filters.active) > 1:
        st.button("Clear filters", type="tertiary", on_click=update, kwargs=_changes(dict.fromkeys(filters.active)))


def chip(words: str, key: str, changes: dict[str, object]) -> None:
    once_button(
        plain(shortened(words, _LONGEST_CHIP)),
        key=f"chip_{key}",
        icon=":material/close:",
        icon_position="right",
        on_click=update,
        kwargs=changes,
    )


def offer_filters(held: Holdings, suggested: Filters, filters: Filters) -> None:
    """Filters that the question names, each applied only by a click."""
    for field in suggested.active:
        current = getattr(filters, field)
        for number, (item, words) in enumerate(_described(held, suggested, field)):
            if item not in (current if isinstance(current, tuple) else (current,)):
                once_button(
                    plain(f"Filter by {shortened(words, _LONGEST_CHIP)}"),
                    key=f"offer_{field}_{number}",
                    icon=":material/add:",
                    help="Your question names this.",
                    on_click=update,
                    kwargs=_changes({field: (*current, item) if isinstance(current, tuple) else item}),
                )


def nothing_found(held: Holdings, filters: Filters, emptied_by: Sequence[str], otherwise: str) -> None:
    """Says which filter emptied the result, and offers to drop it."""
    blamed = {
        field: " or ".join(words for _, words in _described(held, filters, field))
        for field in emptied_by or filters.active
    }
    if emptied_by:
        together = "these filters" if len(blamed) > 1 else "this filter"
        st.info(plain(f"No passage passes {together}. {'; '.join(blamed.values())}"), icon=":material/filter_alt_off:")
    else:
        st.info(otherwise, icon=":material/search_off:")
    with st.container(horizontal=True):
        for field in blamed:
            label = f"Drop the “{_NAMES[field]}” filter"
            st.button(label, type="primary", on_click=update, kwargs=_changes({field: None}))


def filter_words(held: Holdings, filters: Filters) -> list[str]:
    """Each filter by name, such as "Book: Pricing and Channels"."""
    return [words for field in filters.active for _, words in _described(held, filters, field)]


def _described(held: Holdings, filters: Filters, field: str) -> Iterator[tuple[object, str]]:
    names: dict[str, Callable[[Any], str]] = {
        "books": held.book,
        "exclude_ids": held.left_out,
        "themes": held.library.overview.theme_name,
        "entities": lambda value: held.entity(value)[0],
        "sections": lambda section: _section_name(held, section),
    }
    value = getattr(filters, field)
    if field == "fields":
        yield from ((t.text, f"{t.label}{_SIGNS[t.sign]} {t.value or '(empty)'}") for t in filters.field_tests)
        return
    for item in value if isinstance(value, tuple) else (value,):
        yield item, f"{_NAMES[field]}: {names.get(field, str)(item)}"


def _section_name(held: Holdings, section: Section) -> str:
    """The innermost heading first, since a chip shows only the start."""
    return " ‹ ".join([*reversed(section.headings), held.book(section.document_id)])


def _with_count(name: str, count: int) -> str:
    return f"{name} ({count:,})" if count else name
