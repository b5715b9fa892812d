"""Above the picture: which database, and what to ask of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.errors import HoplightError
from retrieval.limits import MAX_FILE_BYTES
from retrieval.records.base import Progress
from retrieval.sql.facade import Databases
from ui.database.view import NOTHING_CHOSEN, DatabaseView, choose_database
from ui.state import forget_results, showing, update
from ui.text import plain, shortened
from ui.widgets import announce, confirmed_button, once_button

_UPLOADS = "database_uploads"


def heading(view: DatabaseView, databases: Databases) -> str:
    """Gives the name of the database to show."""
    names = databases.names()
    name = view.db if view.db in names else names[0]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.title("Database", anchor=False)
        key = showing("db", name)
        st.selectbox(
            "Database",
            names,
            format_func=lambda one: f"{one} (made-up data)" if databases.is_sample(one) else one,
            key=key,
            on_change=lambda: choose_database(st.session_state[key]),
            label_visibility="collapsed",
            width=240,
        )
        if not databases.settings.read_only:
            with (
                st.popover("Add a database", icon=":material/upload_file:", key=f"add_{name}"),
                st.container(width=420),
            ):
                upload_box(databases)
            if databases.is_upload(name):
                _delete_button(name, databases)
    with st.container(key="link_problems"):
        if view.db not in ("", name):
            st.warning(
                plain(f"The link's database is not known here, so this is “{name}”."), icon=":material/link_off:"
            )
    return name


def upload_box(databases: Databases) -> None:
    # A new key is the only way to empty the uploader.
    turn = st.session_state.get(_UPLOADS, 0)
    files = st.file_uploader(
        "One SQLite file, or CSV and Excel files as its tables",
        type=list(databases.upload_suffixes),
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_BYTES // 1024**2,
        key=f"database_upload_{turn}",
        help="CSV files that come with a SQLite file are read as descriptions of its columns, in BIRD's layout.",
    )
    if once_button("Add", f"add_database_{turn}", type="primary", disabled=not files):
        try:
            with st.spinner("Reading the files"):
                name = databases.add([(file.name, file.getvalue()) for file in files])
        except HoplightError as error:
            st.error(plain(str(error)), icon=":material/error:")
        else:
            st.session_state[_UPLOADS] = turn + 1
            announce(f"Added the database “{name}”.")
            choose_database(name)
            st.rerun()
    st.caption("For a server, put its SQLAlchemy URL in the `databases` setting. A database is only ever read.")


def question_form(view: DatabaseView, name: str) -> None:
    question, hint = showing("q", view.q), showing("hint", view.hint)

    def ask(turns: tuple[str, ...]) -> None:
        forget_results()
        typed = {"q": st.session_state[question].strip(), "hint": st.session_state[hint].strip()}
        update(db=name, turns=turns, **typed, **NOTHING_CHOSEN)

    with st.form("ask", border=False), st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.text_input(
            "Question",
            key=question,
            placeholder="Ask a question of this database",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        st.text_input("Hint", key=hint, placeholder="Hint (optional)", label_visibility="collapsed", width=220)
        st.form_submit_button("Ask", type="primary", on_click=ask, args=((),), width=80)
        st.form_submit_button(
            "Follow up",
            on_click=ask,
            args=((*view.turns, view.q),),
            disabled=not view.q,
            help="Ask this, with the earlier questions as its conversation",
        )
    with st.container(key="chips"):
        if view.turns:
            st.caption(plain("Following on from: " + " › ".join(shortened(turn, 80) for turn in view.turns)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Takes no room until there is progress to show."""
    place = st.container(key="busy_indexing")
    bars: list[DeltaGenerator] = []

    def show(stage: str, done: int, total: int) -> None:
        if not bars:
            bars.append(place.empty())
        bars[0].progress(min(done / max(total, 1), 1.0), f"{stage}. This is done again only when the data changes.")

    try:
        yield show
    finally:
        for bar in bars:
            bar.empty()


def _delete_button(name: str, databases: Databases) -> None:
    def delete() -> str:
        databases.delete(name)
        choose_database(None)
        return f"Deleted the database “{name}”."

    question = f"Delete Hoplight's copy of “{name}”, and its index?"
    confirmed_button("Delete", f"delete_{name}", question, "Delete this database", delete, icon=":material/delete:")
