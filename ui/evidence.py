"""What a result rests on, as rows that open on their page: matching documents, a sum's figures, closest passages."""

import streamlit as st

from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from retrieval.workbench import Workbench
from ui.documents.reader import read_in_context
from ui.documents.view import DocumentsView, Searched
from ui.links import to_documents
from ui.network.conclusion import Conclusion, Evidence
from ui.text import counted, plain, shortened, text_html
from ui.widgets import cut_list, once_button

GONE = "That passage has been changed or removed since this answer."
_FIRST_MATCHES = 8
_FIRST_CLOSEST = 3
_LONGEST_SENTENCE = 240


def show_evidence(library: Workbench, question: str, conclusion: Conclusion, filters: Filters, key: str) -> None:
    def rows(heading: str, parts: list[Evidence], first: int, one: str) -> None:
        st.html(text_html(heading, "hl-heading"))
        for number, part in enumerate(cut_list(parts, f"{key}_{one}_{parts[0].id}", first, one)):
            if once_button(_label(part), f"row_evidence_{key}_{number}_{part.id}", width="stretch"):
                open_evidence(library, question, part)

    if conclusion.fan and conclusion.matches:
        ids = tuple(dict.fromkeys(match.document_id for match in conclusion.matches))
        link = to_documents("", filters.model_copy(update={"books": ids}))
        these = f"these {counted(len(ids), 'document')}" if len(ids) > 1 else "this document"
        link.show(f"Search only {these}", ":material/filter_alt:", "Make it the Document Library's filter.")
        rows("It rests on", conclusion.fan, _FIRST_MATCHES, "document")
    elif conclusion.fan:
        rows("Worked out from", conclusion.fan, _FIRST_MATCHES, "figure")
    elif conclusion.closest and not conclusion.short_answer:
        rows("The closest passages", list(map(Evidence.of, conclusion.closest)), _FIRST_CLOSEST, "passage")
    if conclusion.superseded:
        rows("What the older document says", [Evidence.of(conclusion.superseded)], 1, "answer")


def evidence_button(library: Workbench, question: str, evidence: Evidence, key: str) -> None:
    if source := evidence.citation:
        label = f"See it on page {source.page}" if source.page else "Read it in context"
        if once_button(label, f"read_answer_{key}", type="tertiary", icon=":material/menu_book:"):
            open_evidence(library, question, evidence)


def open_evidence(library: Workbench, question: str, evidence: Evidence) -> None:
    """Its passage, and its page if it has one."""
    searched = Searched(library, DocumentsView(q=question, marks=(evidence.sentence,)), Filters(), SearchOptions())
    passage_id = evidence.citation.passage_id if evidence.citation else ""
    if passage := library.browse.passages([passage_id]).get(passage_id):
        read_in_context(searched, passage, evidence.cell)
    else:
        st.toast(GONE, icon=":material/delete:")


def _label(part: Evidence) -> str:
    source = part.citation
    page = f" :gray[· page {source.page}]" if source and source.page else ""
    if part.cell and source:
        return f"**{plain(part.value)}** · {plain(part.name)}  \n:gray[{plain(source.original_document)}]{page}"
    value = f" · {plain(part.value)}" if part.value and part.value not in part.sentence else ""
    return f"**{plain(part.name)}**{value}{page}  \n{plain(shortened(part.sentence, _LONGEST_SENTENCE))}"
