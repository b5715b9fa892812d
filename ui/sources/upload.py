"""The box that takes files, and asks whatever must be known before they are added."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from retrieval.limits import MAX_FILE_BYTES
from retrieval.records.base import Progress, stable_id
from retrieval.records.documents import AddOutcome, Document, named_reason
from retrieval.records.upkeep import Upload
from retrieval.workbench import Workbench
from ui.shell import showing_errors
from ui.sources.jobs import Report, failure_message, jobs_of, show_activity, stop_with_the_app
from ui.text import counted, plain
from ui.widgets import once_button

_INTERRUPTED = "Its indexing has not ended. If the app was stopped meanwhile, upload it again."
_UNDECIDED = "It was not added, since the app was stopped before its question was answered. Upload it again."
_KEEP_BOTH = ""


def upload_box(library: Workbench) -> None:
    """Files are added in the background. The page runs again when they are in."""
    if library.read_only:
        st.caption("Hoplight is read-only here, so documents cannot be added or changed.")
        return
    # A new key is the only way to empty the uploader.
    turn = f"{library.name}_{st.session_state.get('upload_turn', 0)}"
    files = st.file_uploader(
        "Add documents: PDF, Office, web pages, text, tables, e-mail, or a ZIP of them",
        help="PDF, Word, PowerPoint, Excel, OpenDocument, RTF, EPUB, HTML, Markdown, text, CSV, JSON, JSONL, e-mail "
        "(EML, MSG), transcripts (VTT, SRT) and ZIP.",
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_BYTES // 1024**2,
        key=f"upload_{turn}",
    )
    chosen = _choose_extractor(library)
    if files:
        with showing_errors():
            _receive(chosen, [Upload(file.name, file.getvalue()) for file in files])
        st.session_state["upload_turn"] = st.session_state.get("upload_turn", 0) + 1
        st.rerun()
    with showing_errors():
        _ask_about_undecided(chosen)
    show_activity(library)
    _ask_passwords(chosen)


def extracting_as_chosen(library: Workbench) -> Workbench:
    by_llm = library.llm is not None and st.session_state.get("extract_by_llm", False)
    return library.with_settings(extractor="llm" if by_llm else "local")


def show_estimate(library: Workbench, uploads: Sequence[Upload]) -> None:
    if library.settings.extractor == "llm":
        with st.spinner("Counting the calls to the LLM"):
            st.info(plain(library.estimate_uploads(uploads).text), icon=":material/cloud_upload:")


def start_upload(library: Workbench, uploads: Sequence[Upload]) -> None:
    jobs = jobs_of(library)

    def add(progress: Progress) -> Report:
        try:
            outcomes = library.upload_all(uploads, progress)
        except Exception as error:
            stop_with_the_app()
            library.note_unfinished(uploads, failure_message(error))
            raise
        locked = {outcome.file for outcome in outcomes if outcome.needs_password}
        jobs.locked |= {upload.file: upload for upload in uploads if upload.file in locked}
        return _report(outcomes)

    library.note_unfinished(uploads, _INTERRUPTED)
    for upload in uploads:
        jobs.locked.pop(upload.file, None)
    what = uploads[0].name if len(uploads) == 1 else counted(len(uploads), "file")
    jobs.start(f"Adding {what}", add, {upload.file: upload.name for upload in uploads})


def _choose_extractor(library: Workbench) -> Workbench:
    llm, by_default = library.llm, library.settings.extractor == "llm"
    if llm is not None:
        st.toggle(
            plain(f"Find entities and relations with {llm.name}"),
            value=by_default,
            key="extract_by_llm",
            persist_state="session",
            help=plain(f"Sends each passage to {llm.destination}. You see the number of calls first."),
        )
    elif by_default:
        st.caption("No language model is chosen, so entities and relations are found on this machine.")
    return extracting_as_chosen(library)


def _receive(library: Workbench, uploads: list[Upload]) -> None:
    """A file that needs an answer is kept with the library, so that its question outlives the page."""
    by_llm = library.settings.extractor == "llm"
    undecided = {upload.file: upload for upload in uploads if by_llm or _namesakes(library, upload)}
    if ready := [upload for upload in uploads if upload.file not in undecided]:
        start_upload(library, ready)
    library.note_unfinished(list(undecided.values()), _UNDECIDED)
    jobs_of(library).undecided |= undecided


def _ask_about_undecided(library: Workbench) -> None:
    waiting = jobs_of(library).undecided
    if not (uploads := list(waiting.values())):
        return
    key = stable_id(*(upload.file for upload in uploads))
    with st.container(border=True):
        for place, upload in enumerate(uploads):
            if namesakes := _namesakes(library, upload):
                uploads[place] = replace(upload, replaces=_keep_or_replace(upload, namesakes) or None)
        show_estimate(library, uploads)
        with st.container(horizontal=True):
            add = once_button(f"Add {counted(len(uploads), 'file')}", f"add_{key}", type="primary")
            cancel = once_button("Cancel", f"cancel_{key}")
    if add or cancel:
        # Another tab may have answered first.
        uploads = [upload for upload in uploads if waiting.pop(upload.file, None)]
        if add and uploads:
            start_upload(library, uploads)
        else:
            library.dismiss(*(failure for failure in library.failures() if failure.file in {u.file for u in uploads}))
        st.rerun()


def _namesakes(library: Workbench, upload: Upload) -> list[list[Document]]:
    """The documents of each other file of its name. The very same file needs no question."""
    found = library.files_named(upload.name)
    return [] if upload.file in found else list(found.values())


def _keep_or_replace(upload: Upload, files: list[list[Document]]) -> str:
    labels = {_KEEP_BOTH: "Keep both"}
    for first, *rest in files:
        what = f"its {len(rest) + 1:,} documents" if rest else f"“{first.label}”"
        labels[first.id] = plain(f"Replace {what}, added {first.added.astimezone():%d %b %Y, %H:%M}")
    question = plain(f"The library has a file called {upload.name} already.")
    key = f"namesake_{upload.file}"
    return st.radio(question, list(labels), format_func=labels.__getitem__, key=key, horizontal=True)


def _ask_passwords(library: Workbench) -> None:
    jobs = jobs_of(library)
    for file, upload in list(jobs.locked.items()):
        with st.form(f"password_{file}"), st.container(horizontal=True, vertical_alignment="bottom"):
            password = st.text_input(plain(f"Password for {upload.name}"), type="password", autocomplete="off")
            unlock, leave = st.form_submit_button("Unlock and add", type="primary"), st.form_submit_button("Leave out")
        if unlock:
            with showing_errors():
                start_upload(library, [replace(upload, password=password)])
            st.rerun()
        if leave:
            jobs.locked.pop(file, None)
            st.rerun()


def _report(outcomes: Sequence[AddOutcome]) -> Report:
    totals = Counter(outcome.status for outcome in outcomes)
    summary = ", ".join(f"{count:,} {status}" for status, count in totals.items()) + "."
    if len(outcomes) == 1:
        summary = f"{outcomes[0].status.capitalize()}: {outcomes[0].name}"
    notes = [named_reason(outcome) for outcome in outcomes if outcome.status in ("failed", "skipped")]
    if totals["gone"]:
        notes.append("Nothing was removed. What the new version lacks is listed under Documents, for you to decide.")
    notes += [f"{outcome.name}: {warning}" for outcome in outcomes for warning in outcome.warnings]
    return Report(summary, tuple(notes), failed=totals["failed"] > 0)
