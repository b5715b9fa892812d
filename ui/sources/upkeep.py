"""The library as a whole: creating, deleting, checking, re-indexing, backing up and restoring."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from retrieval.errors import InputError
from retrieval.records.base import Progress
from retrieval.workbench import Workbench
from ui.dialogs import dialog
from ui.holdings import holdings
from ui.shell import choose_library, leave_library, libraries, showing_errors
from ui.sources.jobs import Report, forget_jobs, jobs_of
from ui.text import counted, plain
from ui.widgets import announce, once_button

_BUTTON_PIXELS = 200


def library_buttons(library: Workbench) -> None:
    if once_button("New library", "new_library", icon=":material/create_new_folder:"):
        _create()
    if once_button("Delete library", f"delete_{library.version[0]}", icon=":material/folder_delete:"):
        _delete(library.name)


def offer_better_graph(library: Workbench) -> None:
    documents = library.old_graphs()
    if not documents or library.read_only or jobs_of(library).unfinished():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            f"An earlier version of Hoplight built the graph of {counted(documents, 'document')}. This one reads "
            "their fields too. It runs on this machine, and keeps your edits, judgments and any graph from an LLM.",
            icon=":material/upgrade:",
        )
        if once_button("Improve the graph", "improve", type="primary"):
            _start_job(library, "Improving the graph", library.upgrade_graph)


def show_upkeep(library: Workbench) -> None:
    storage = library.storage()
    embedded = f"Embedded by {storage.embedder}. " if storage.embedder else ""
    st.caption(plain(f"Kept in {storage.folder}. {embedded}Indexes: {storage.indexes}."))
    for notice in storage.notices:
        st.info(plain(notice))
    with st.container(horizontal=True, vertical_alignment="center"):
        name, data = f"{library.name}.hoplight", partial(_backup, library)
        st.download_button("Download a backup", data, name, "application/zip", on_click="ignore", width=_BUTTON_PIXELS)
        st.markdown("One file with the documents, edits and judgments.")
    if _action("Restore a backup", "As a new library, or in place of this one."):
        _restore(library.name)
    if _action("Check and repair", "Checks the catalog and both indexes against each other, and mends what it can."):
        jobs_of(library).start("Checking the library", partial(_check, library))
        st.rerun()
    if _action("Rebuild the indexes", "With the embedder, and in the stores, that your settings name."):
        _reindex(library, extract=False)
    if _action("Extract again", "Finds entities and relations afresh, on this machine or with the language model."):
        _reindex(library, extract=True)
    if (quotes := library.quotes()) and _action(
        "Delete quotations", f"Removed documents are quoted in {quotes.words}."
    ):
        _delete_quotes(library, quotes.words)


def _action(label: str, explanation: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = once_button(label, label, width=_BUTTON_PIXELS)
        st.markdown(explanation)
    return pressed


def _backup(library: Workbench) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        library.back_up(path := Path(folder) / "backup")
        return path.read_bytes()


def _check(library: Workbench, progress: Progress) -> Report:
    checkup = library.doctor(progress=progress)
    summary = "The library is healthy." if checkup.healthy else f"Not repaired: {' '.join(checkup.remaining)}"
    return Report(summary, (*checkup.problems, *checkup.repairs), failed=not checkup.healthy)


@dialog("Index the library again")
def _reindex(library: Workbench, *, extract: bool) -> None:
    llm, embedder = library.llm, library.settings.embedder
    by_llm = extract and llm is not None and st.toggle(plain(f"Use {llm.name}"))
    library = library.with_settings(extractor="llm" if by_llm else "local")
    st.markdown("Edits, judgments and imported graphs are kept. Searches wait while the indexes are rebuilt.")
    replace_llm = False
    if by_llm:
        with showing_errors(), st.spinner("Counting the calls to the LLM"):
            st.info(plain(library.estimate_extracting().text), icon=":material/cloud_upload:")
    elif extract:
        st.markdown("This runs on this machine. A graph that a language model made is kept.")
        replace_llm = st.checkbox("Replace that graph too")
    if embedder != "local":
        st.info(f"Any text that the {embedder} embedder has not seen is sent to it.", icon=":material/cloud_upload:")

    if once_button("Start", "start", type="primary"):
        again = partial(library.reindex, extract=extract, replace_llm=replace_llm)
        _start_job(library, "Indexing the library again", lambda progress: again(progress=progress))


@dialog("Delete the quotations for good?")
def _delete_quotes(library: Workbench, words: str) -> None:
    def delete(progress: Progress) -> list[str]:
        library.remove(with_quotes=True, progress=progress)
        return [f"Deleted the quotations in {words}."]

    st.markdown(f"This deletes what quotes a removed document: {words}.")
    if once_button("Yes, delete", "delete_quotes", type="primary"):
        _start_job(library, "Deleting the quotations", delete)


def _start_job(library: Workbench, title: str, work: Callable[[Progress], list[str]]) -> None:
    def reported(progress: Progress) -> Report:
        first, *more = work(progress)
        return Report(first, tuple(more))

    jobs_of(library).start(title, reported)
    st.rerun()


@dialog("New library")
def _create() -> None:
    with st.form("create", border=False):
        name = st.text_input("Name", help="Each library has its own documents, graph and judgments.").strip()
        pressed = st.form_submit_button("Create", type="primary")
    if pressed:
        with showing_errors():
            libraries().create(name)
            choose_library(name)
        st.rerun()


@dialog("Delete the library?")
def _delete(name: str) -> None:
    # By name, since an attempt that was refused has closed the library that the page had.
    library = libraries().open(name)
    with st.form("delete", border=False):
        typed = _ask_for_its_name(library)
        if not st.form_submit_button("Delete it", type="primary"):
            return
    with showing_errors():
        _check_can_be_lost(library, typed)
        announce(f"Deleted the library “{library.name}”.", *libraries().delete(library.name))
    leave_library()
    forget_jobs(library.name)
    st.rerun()


@dialog("Restore a backup")
def _restore(current: str) -> None:
    library = libraries().open(current)
    file = st.file_uploader("The backup")
    places = {False: "As a new library", True: plain(f"In place of “{library.name}”")}
    in_place = st.radio("Restore it", list(places), format_func=places.__getitem__, horizontal=True)
    with st.form("restore", border=False):
        if in_place:
            typed = _ask_for_its_name(library)
        else:
            typed = st.text_input("Its name", placeholder=f"{library.name} restored") or f"{library.name} restored"
        if not st.form_submit_button("Restore", type="primary", disabled=file is None) or file is None:
            return
    name = typed.strip()
    with showing_errors(), st.spinner("Restoring"):
        if in_place:
            _check_can_be_lost(library, typed)
        notices = libraries().restore(file.name, file, name, replace=in_place)
        restored = libraries().open(name)

    def index(progress: Progress) -> Report:
        restored.catch_up(progress)
        return Report(f"Restored “{name}”, with {counted(restored.browse.counts().documents, 'document')}.", notices)

    forget_jobs(name)
    jobs_of(restored).start("Indexing the restored library", index)
    choose_library(name)
    st.rerun()


def _ask_for_its_name(library: Workbench) -> str:
    documents = counted(holdings(library).counts.documents, "document")
    st.markdown(plain(f"“{library.name}” goes for good, with its {documents}, edits and judgments."))
    return st.text_input("Type its name to confirm", autocomplete="off")


def _check_can_be_lost(library: Workbench, typed: str) -> None:
    if typed.strip() != library.name:
        raise InputError("That is not its name, so nothing was changed.")
    if jobs_of(library).unfinished():
        raise InputError("This library is being changed. Wait for that to end, and try again.")
