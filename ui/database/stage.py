"""The page's two pictures, each with its panel: a grounded question, and the database at a glance."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

import streamlit as st

from retrieval.records.grounding import Grounding, Schema
from retrieval.sql.facade import Database
from retrieval.workbench import Workbench
from ui.asking import show_notices
from ui.database import panels
from ui.database.controls import progress_bar
from ui.database.picture import grounding_scene, schema_scene, show_picture
from ui.database.view import DatabaseView
from ui.network.drawing import draw
from ui.network.scene import Scene
from ui.state import remembered
from ui.text import text_html

_MOST_NOTICES = 3


def show_database(library: Workbench, name: str, view: DatabaseView) -> None:
    databases, grounding = library.databases, None
    with progress_bar() as progress:
        database = databases.open(name, progress)
        asked = (name, database.build, view.q, view.hint, view.turns)
        if view.q.strip():
            ground = partial(databases.ground, name, view.q, view.hint, view.turns, progress)
            grounding = remembered(library, "grounding", asked, ground, "Grounding")
    schema = database.schema
    _notices(grounding, schema)
    if grounding and grounding.tables:
        _stage(library, asked, view, database, grounding, lambda: panels.tell_grounding(grounding, database, view))
        panels.show_details(grounding)
    elif schema.tables:
        is_made_up = databases.is_sample(name)
        questions = databases.example_questions(name, database)
        _stage(library, asked[:2], view, database, None, lambda: _overview(schema, questions, is_made_up=is_made_up))
    st.html(Path(__file__).with_name("database.css"))


def _notices(grounding: Grounding | None, schema: Schema) -> None:
    notices = grounding.notices if grounding else schema.notices
    with st.container(key="notices"):
        if grounding and grounding.rewritten_question:
            st.html(text_html(f"Read as: {grounding.rewritten_question}", "hl-heading"))
        show_notices(notices[:_MOST_NOTICES])
        if more := notices[_MOST_NOTICES:]:
            with st.expander(f"{len(more)} more notes"):
                show_notices(more)
        if grounding and schema.tables and not grounding.tables:
            st.info(
                "No table, column or stored value matches. Try other words, or a hint.", icon=":material/search_off:"
            )


def _overview(schema: Schema, questions: list[str], *, is_made_up: bool) -> None:
    panels.tell_schema(schema, questions)
    if is_made_up:
        st.info(
            "This is a sample: a made-up shop. Your own database can be a SQLite file, CSV or Excel files, or a "
            "server named in the `databases` setting.",
            icon=":material/science:",
        )


def _stage(
    library: Workbench,
    asked: Hashable,
    view: DatabaseView,
    database: Database,
    grounding: Grounding | None,
    tell: Callable[[], None],
) -> None:
    def scene() -> Scene:
        return grounding_scene(schema, grounding) if grounding else schema_scene(schema)

    schema = database.schema
    drawing = remembered(library, "drawing", asked, lambda: draw(scene()), "Drawing")
    picture, panel = st.container(key="stage").columns([3, 2])
    with picture:
        show_picture(drawing, view)
    chosen = next((table for table in schema.tables if table.name == view.table), None)
    # A new key gives a new panel, scrolled to its top.
    with panel.container(key=f"panel_{schema.tables.index(chosen) if chosen else ''}", gap="xsmall"):
        if chosen:
            panels.inspect_table(chosen, database, grounding)
        else:
            tell()
