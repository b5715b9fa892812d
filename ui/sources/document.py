"""One document: reading it, and the dialogs that edit, replace and remove it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import takewhile

import streamlit as st

from retrieval.records.base import Progress, stable_id
from retrieval.records.documents import Document
from retrieval.records.overview import OutlineSection
from retrieval.records.upkeep import UPLOADED, Upload
from retrieval.workbench import Workbench
from ui.dialogs import dialog
from ui.shell import showing_errors
from ui.sources.jobs import Report, done_in_dialog, jobs_of
from ui.sources.upload import extracting_as_chosen, show_estimate, start_upload
from ui.text import counted, passage_html, plain, shortened, text_html
from ui.widgets import once_button

_READER_PIXELS = 430
_PASSAGES_A_VIEW = 40
_SECTIONS_A_LIST = 150


def show_document(library: Workbench, document: Document) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        origin = f"Uploaded as {document.file_name}" if document.origin.startswith(UPLOADED) else document.origin
        # The server's folders are no business of a visitor's.
        about = f"{document.file_name if library.read_only else origin} · added {document.added.astimezone():%d %b %Y}"
        about = " · ".join(filter(None, (document.subject, document.period, about)))
        st.html(text_html(document.label, "hl-title") + text_html(about, "hl-muted"))
        if not library.read_only and once_button("Edit", f"edit_{document.id}", icon=":material/edit:"):
            _edit(library, document)
        if not library.read_only and once_button("Replace", f"replace_{document.id}", icon=":material/sync:"):
            _replace(library, document)
        remove_button(library, [document])
    for warning in document.warnings:
        st.warning(plain(warning), icon=":material/info:")
    if sections := library.browse.outline(document.id):
        _read(sections, f"{document.id}_{len(sections)}")


def remove_button(library: Workbench, documents: Sequence[Document], label: str = "Remove") -> None:
    key = stable_id(label, *(document.id for document in documents))
    if not library.read_only and once_button(label, key, icon=":material/delete:"):
        _remove(library, documents)


@dialog("Remove for good?")
def _remove(library: Workbench, documents: Sequence[Document]) -> None:
    ids, labels = [document.id for document in documents], [f"“{document.label}”" for document in documents]
    what = labels[0] if len(documents) == 1 else counted(len(documents), "document")
    which = f" ({shortened(', '.join(labels), 300)})" if len(documents) > 1 else ""
    st.markdown(
        plain(f"This removes {what}{which}, and all that is known from nowhere else. Your own files are not touched.")
    )
    quotes = library.quotes(*ids)
    with_quotes = bool(quotes) and st.checkbox(f"Also delete what quotes the text: {quotes.words}")

    def remove(progress: Progress) -> Report:
        library.remove(*ids, with_quotes=with_quotes, progress=progress)
        left = f"Its text is still quoted in {quotes.words}. The Upkeep tab can delete those too."
        return Report(f"Removed {what}.", (left,) if quotes and not with_quotes else ())

    if once_button("Yes, remove", f"confirm_{stable_id(*ids)}", type="primary"):
        jobs_of(library).start(f"Removing {what}", remove)
        st.rerun()


def _read(sections: list[OutlineSection], key: str) -> None:
    section, text = sections[0], st.container()
    if len(sections) > 1:
        outline, text = st.columns([2, 5])
        with outline:
            section = sections[_choose_section(sections, key)]
    with text.container(height=_READER_PIXELS if len(sections) > 1 else "content", border=True):
        if section.headings:
            st.html(text_html(section.title, "hl-title"))
        first, total = 0, len(section.passages)
        if total > _PASSAGES_A_VIEW:
            first = st.selectbox(
                "Passages",
                range(0, total, _PASSAGES_A_VIEW),
                format_func=lambda start: f"{start + 1:,} to {min(start + _PASSAGES_A_VIEW, total):,} of {total:,}",
                key=f"part_{key}_{section.passages[0].id}",
            )
        page = None
        for passage in section.passages[first : first + _PASSAGES_A_VIEW]:
            turned = text_html(f"Page {passage.page}", "hl-muted") if passage.page != page else ""
            st.html(turned + passage_html(passage))
            page = passage.page


def _choose_section(sections: list[OutlineSection], key: str) -> int:
    """A long outline is shown a chapter at a time."""
    chapters = _chapters(sections)
    places = chapters[0]
    if len(chapters) > 1:
        titles, met = {}, Counter[str]()
        for chapter in chapters:
            met[title := _chapter_title(sections[chapter[0]])] += 1
            titles[chapter] = title if met[title] == 1 else f"{title} ({met[title]})"
        places = st.selectbox(
            "Chapter",
            chapters,
            format_func=lambda chapter: titles[chapter],
            label_visibility="collapsed",
            key=f"chapter_{key}",
        )
    # The headings that the chapter's own name stands for.
    named = sections[places[0]].headings[:1] if len(chapters) > 1 else ()

    def label(place: int) -> str:
        headings = sections[place].headings
        before = sections[place - 1].headings if place > places[0] else named
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(headings[:-1], before, strict=False)))
        # A heading with no text of its own shows with the first section below it.
        names = [plain(shortened(name, 80)) for name in headings[shared:] or [sections[place].title]]
        if shared == len(named):
            names[0] = f"**{names[0]}**"
        return "  \n".join(names)

    with st.container(height=_READER_PIXELS - (53 if len(chapters) > 1 else 0)):
        return st.radio("Outline", places, format_func=label, label_visibility="collapsed", key=f"read_{key}_{places}")


def _chapters(sections: list[OutlineSection]) -> list[range]:
    if len(sections) <= _SECTIONS_A_LIST:
        return [range(len(sections))]
    starts = [0]
    for place, section in enumerate(sections):
        if section.headings[:1] != sections[starts[-1]].headings[:1] or place - starts[-1] >= _SECTIONS_A_LIST:
            starts.append(place)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(sections)], strict=True)]


def _chapter_title(first: OutlineSection) -> str:
    return first.headings[0] if first.headings else first.title


@dialog("Edit the document")
def _edit(library: Workbench, document: Document) -> None:
    with st.form("edit", border=False):
        fields = {
            "title": st.text_input("Title", document.title),
            "authors": _several("Authors", document.authors),
            "created": st.date_input("Date", document.created, min_value=date.min, max_value=date.max),
            "subject": st.text_input("About", document.subject, placeholder="Such as a company"),
            "period": st.text_input("Period", document.period, placeholder="The time that it covers, such as Q2 2023"),
            "period_end": st.date_input(
                "Period ends", document.period_end, date.min, date.max, help="Left alone, it follows a new period."
            ),
            "domain": st.text_input("Domain", document.domain),
            "tags": _several("Tags", document.tags),
        }
        st.caption("What you change here is kept when the file is replaced or added again.")
        if not st.form_submit_button("Save", type="primary"):
            return
    if not str(fields["title"]).strip():
        st.error("A document needs a title.")
        return

    def save(progress: Progress) -> Report:
        return Report(f"Edited: {library.edit(document.id, changes, progress).label}")

    if changes := {name: value for name, value in fields.items() if value != getattr(document, name)}:
        done_in_dialog(library, f"Editing {document.label}", save)
    else:
        st.rerun()


def _several(label: str, values: tuple[str, ...]) -> tuple[str, ...]:
    """Plain text, so that a value counts without Enter. A name can hold a comma."""
    typed = st.text_input(label, shown := "; ".join(values), placeholder="Several are separated by semicolons")
    return values if typed == shown else tuple(filter(None, map(str.strip, typed.split(";"))))


@dialog("Replace the document")
def _replace(library: Workbench, document: Document) -> None:
    st.markdown(plain(f"“{document.label}” keeps your edits, and the judgments of passages that stay the same."))
    if (file := st.file_uploader("New version")) is None:
        return
    library, uploads = extracting_as_chosen(library), [Upload(file.name, file.getvalue(), replaces=document.id)]
    with showing_errors():
        show_estimate(library, uploads)
        if once_button("Replace it", "replace_it", type="primary"):
            start_upload(library, uploads)
            st.rerun()
