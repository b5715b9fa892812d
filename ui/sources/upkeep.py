"""The library as a whole: creating, deleting, checking, re-indexing and backing up."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from retrieval.records.base import Progress
from retrieval.workbench import Workbench
from ui.shell import choose_library, leave_library, libraries, showing_errors
from ui.sources.jobs import Report, forget_jobs, jobs_of
from ui.text import counted, plain

_BUTTON_PIXELS = 200


def library_buttons(library: Workbench) -> None:
    if st.button("New library", icon=":material/create_new_folder:"):
        _create()
    if st.button("Delete library", icon=":material/folder_delete:"):
        _delete(library.name, library.browse.counts().documents, busy=bool(jobs_of(library).unfinished()))
    for notice in st.session_state.pop("deletion_notices", []):
        st.toast(plain(notice), duration="infinite")


def show_upkeep(library: Workbench) -> None:
    storage = library.storage()
    embedded = f"Embedded by {storage.embedder}. " if storage.embedder else ""
    st.caption(plain(f"Kept in {storage.folder}. {embedded}Indexes: {storage.indexes}."))
    for notice in storage.notices:
        st.info(plain(notice))
    with st.container(horizontal=True, vertical_alignment="center"):
        name, data = f"{library.name}.hoplight", partial(_backup, library)
        st.download_button("Download a backup", data, name, "application/zip", on_click="ignore", width=_BUTTON_PIXELS)
        st.markdown("One file with the documents, edits and judgments. `hoplight restore FILE` brings it back.")
    if _action("Check and repair", "Checks the catalog and both indexes against each other, and mends what it can."):
        jobs_of(library).start("Checking the library", partial(_check, library))
        st.rerun()
    if _action("Rebuild the indexes", "With the embedder, and in the stores, that your settings name."):
        _reindex(library, extract=False)
    if _action("Extract again", "Finds entities and relations afresh, on this machine or with the language model."):
        _reindex(library, extract=True)


def _action(label: str, explanation: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(label, width=_BUTTON_PIXELS)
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


@st.dialog("Index the library again")
def _reindex(library: Workbench, *, extract: bool) -> None:
    llm, embedder = library.llm, library.settings.embedder
    by_llm = extract and llm is not None and st.toggle(plain(f"Use {llm.name}"))
    library = library.with_settings(extractor="llm" if by_llm else "local")
    st.markdown("Edits, judgments and imported graphs are kept. Searches wait while the indexes are rebuilt.")
    if by_llm:
        with showing_errors(), st.spinner("Counting the calls to the LLM"):
            st.info(plain(library.estimate_extracting().text), icon=":material/cloud_upload:")
    elif extract:
        st.info("This runs on this machine, and takes the place of any graph that a language model made.")
    if embedder != "local":
        st.info(f"Any text that the {embedder} embedder has not seen is sent to it.", icon=":material/cloud_upload:")

    def reindex(progress: Progress) -> Report:
        first, *more = library.reindex(extract=extract, progress=progress)
        return Report(first, tuple(more))

    if st.button("Start", type="primary"):
        jobs_of(library).start("Indexing the library again", reindex)
        st.rerun()


@st.dialog("New library")
def _create() -> None:
    with st.form("create", border=False):
        name = st.text_input("Name", help="Each library has its own documents, graph and judgments.").strip()
        pressed = st.form_submit_button("Create", type="primary")
    if pressed:
        with showing_errors():
            libraries().create(name)
            choose_library(name)
        st.rerun()


@st.dialog("Delete the library?")
def _delete(name: str, documents: int, *, busy: bool) -> None:
    if busy:
        st.info("This library is being changed. Wait for that to end, and try again.")
        return
    st.markdown(plain(f"“{name}” goes for good, with its {counted(documents, 'document')}, edits and judgments."))
    with st.form("delete", border=False):
        typed = st.text_input("Type its name to confirm", autocomplete="off")
        if not st.form_submit_button("Delete it", type="primary"):
            return
    if typed.strip() != name:
        st.error("That is not its name, so nothing was deleted.")
        return
    with showing_errors():
        st.session_state["deletion_notices"] = libraries().delete(name)
    leave_library()
    forget_jobs(name)
    st.rerun()
