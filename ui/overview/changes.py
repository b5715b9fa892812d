"""What changed: two documents' sentences side by side."""

from collections import Counter
from html import escape
from typing import Literal

import streamlit as st

from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.overview import ChangedSentence, DocumentChanges, SentenceChange
from retrieval.workbench import Workbench
from ui.links import to_documents
from ui.overview.parts import load_style
from ui.state import bound, read, remembered, update
from ui.text import counted, marked_html
from ui.widgets import more_button

_FIRST_ROWS = 40
_MOST_LISTED = 5_000
_KINDS = {"added": "Added", "removed": "Removed", "reworded": "Reworded", "figures": "New figures"}


class ChangesView(Record):
    before: str = ""
    after: str = ""
    topic: str = ""
    kind: tuple[Literal["added", "removed", "reworded", "figures"], ...] = ()
    rows: int = _FIRST_ROWS


def show_changes(library: Workbench, filters: Filters) -> None:
    load_style()
    view, documents = read(ChangesView), library.overview.documents(filters)
    if len(documents) < 2:
        st.info("This view compares two documents. Add another, or drop a filter.", icon=":material/difference:")
        return
    labels = {document.id: document.label for document in documents}
    if gone := [id_ for id_ in (view.before, view.after) if id_ and id_ not in labels]:
        st.warning(f"{counted(len(gone), 'document')} of this link cannot be found, so another is shown.")
    # By default, the latest document that has an earlier one about the same subject.
    subjects = Counter(document.subject for document in documents)
    series = [document.id for document in documents if subjects[document.subject] > 1] or list(labels)
    after = view.after if view.after in labels else next(id_ for id_ in reversed(labels) if id_ in series)
    subject = next(document.subject for document in documents if document.id == after)
    others = sorted((d for d in documents if d.id != after), key=lambda document: document.subject == subject)
    before = view.before if view.before in labels else others[-1].id
    listed = list(dict.fromkeys([*list(labels)[:_MOST_LISTED], before, after]))
    one, other, topic = st.columns(3)
    one.selectbox("Before", listed, format_func=labels.__getitem__, **bound("before", before, after=after))
    other.selectbox("After", listed, format_func=labels.__getitem__, **bound("after", after, before=before))
    hint = "Only the paragraphs and sections that have these words."
    topic.text_input("Topic", placeholder="Everything", help=hint, **bound("topic", view.topic, rows=None))
    if before == after:
        st.info("Choose two different documents.")
        return
    asked = before, after, view.topic
    _show(view, remembered(library, "changes", asked, lambda: library.overview.changes(*asked), "Comparing"))


def _show(view: ChangesView, found: DocumentChanges) -> None:
    if not found.changes:
        same = f"Nothing changed in {counted(found.unchanged, 'sentence')}."
        st.info(same if found.unchanged else "Neither document has these words. Try fewer, or others.")
        return
    counts = Counter(map(_kind, found.changes))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "Show",
            list(_KINDS),
            selection_mode="multi",
            format_func=lambda kind: f"{_KINDS[kind]} ({counts[kind]:,})",
            label_visibility="collapsed",
            **bound("kind", view.kind, version=tuple(counts.items()), rows=None),
        )
        st.caption(f"{counted(found.unchanged, 'sentence')} unchanged")
    changes = [change for change in found.changes if not view.kind or _kind(change) in view.kind]
    shown = sorted(changes, key=lambda change: change.figures_only)[: max(view.rows, 1)]
    rows = "".join(
        f"<tr><th>{_KINDS[_kind(change)]}</th>{_side(change.before, change)}{_side(change.after, change)}</tr>"
        for change in shown
    )
    head = f"<tr><td></td><th>{escape(found.before)}</th><th>{escape(found.after)}</th></tr>"
    st.html(f'<table class="hl-changes">{head}{rows}</table>')
    more_button(len(shown), len(changes), "changes", lambda count: update(rows=count), "change")


def _kind(change: SentenceChange) -> str:
    return "figures" if change.figures_only else change.kind


def _side(sentence: ChangedSentence | None, change: SentenceChange) -> str:
    if sentence is None:
        return "<td></td>"
    citation = sentence.citation
    url = to_documents("", ids=(citation.passage_id,), marks=(sentence.text,)).url
    place = ", ".join([*citation.headings[-1:], *([f"page {citation.page}"] if citation.page else [])]) or "In context"
    source = f'<div class="hl-muted hl-source"><a href="{escape(url)}" target="_blank">{escape(place)}</a></div>'
    return f'<td class="{change.kind}" dir="auto">{marked_html(sentence.text, sentence.marks)}{source}</td>'
