"""What the judging pages share: pickers, progress, refusals, downloads, and an item as HTML."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.judging.facade import Judging
from retrieval.records.base import Progress
from retrieval.records.exchange import Export
from retrieval.records.graph import Fact, Hop
from retrieval.records.judging import Doubts, Item
from ui.network import path_figure
from ui.text import citation_html, link_words, plain, shortened, text_html

_ALL_QUESTIONS = "All questions"
_NEXT_SET = "next_set"


@cache
def component(name: str) -> Callable[..., object]:
    """Made of NAME.html, NAME.css and NAME.js, which can use outbox.js."""
    files = (f"{name}.html", f"{name}.css", "outbox.js", f"{name}.js")
    html, css, outbox, js = (Path(__file__).with_name(file).read_text("utf-8") for file in files)
    return st.components.v2.component(f"hoplight_{name}", html=html, css=css, js=outbox + js)


def section_picker(sections: Sequence[str]) -> str:
    """Only the chosen section runs, where tabs would run them all."""
    chosen = st.segmented_control(
        "Section",
        sections,
        default=sections[0],
        required=True,
        key="section",
        bind="query-params",
        label_visibility="collapsed",
    )
    return chosen or sections[0]


def set_picker(judging: Judging) -> str | None:
    """None is every question, also those graded on the search pages."""
    choices = [_ALL_QUESTIONS, *judging.questions.sets()]
    if _NEXT_SET in st.session_state:
        st.session_state["set"] = st.session_state.pop(_NEXT_SET)
    chosen = st.selectbox("Questions", choices, key="set", bind="query-params", width=230)
    return None if chosen == _ALL_QUESTIONS else chosen


def choose_set(name: str | None) -> None:
    """From the next run on, since a widget that is drawn cannot be set."""
    st.session_state[_NEXT_SET] = name or _ALL_QUESTIONS


@contextmanager
def showing_progress() -> Iterator[Progress]:
    place = st.empty()

    def show(stage: str, done: int, total: int) -> None:
        place.progress(min(done / max(total, 1), 1.0), plain(f"{stage}: {done:,} of {total:,}"))

    try:
        yield show
    finally:
        place.empty()


@contextmanager
def refusing() -> Iterator[None]:
    """Show why an action was refused, and go on with the page."""
    try:
        yield
    except HoplightError as error:
        st.error(plain(str(error)), icon=":material/error:")


def show_download(
    make: Callable[[], Export], file_name: str, alone: str, *, label: str = "Download", disabled: bool = False
) -> None:
    """What any library can import. Where that is a ZIP of a file and its key, `alone` labels the bare file."""
    button = partial(st.download_button, on_click="ignore", disabled=disabled)
    if not alone:
        button(label, lambda: make().data, file_name, icon=":material/download:")
        return
    tip = "A ZIP with the file and its key, which tells another library what the ids stand for."
    zip_name = f"{file_name.rpartition('.')[0]}.zip"
    button(label, lambda: make().archive, zip_name, key=f"zip-{file_name}", icon=":material/download:", help=tip)
    button(alone, lambda: make().data, file_name, key=f"bare-{file_name}", type="tertiary")


def item_html(item: Item, length: int | None = None, doubts: Doubts | None = None) -> str:
    """The whole of it, unless a `length` is given. A long text scrolls."""
    if item.fact is None:
        text = item.text.replace("\n\n", "\n")
        shown = text_html(text if length is None else shortened(text, length))
        return f'{text_html(item.citation, "hl-muted")}<div style="max-height:70vh;overflow:auto">{shown}</div>'
    parts = [path_figure(item.fact), text_html(strength_words(item.fact), "hl-muted")]
    for hop in item.hops:
        if doubts and (doubt := doubts.about(hop)):
            parts.append(text_html(f"⚠ {hop_words(hop)}: {doubt}", "hl-heading"))
        parts += [text_html(hop.edge.description, "hl-quote"), citation_html(hop.edge.citation)]
    return "".join(parts)


def hop_words(hop: Hop) -> str:
    return f"{hop.from_name} {link_words(hop.edge.wording, hop.edge.directed, hop.forward)} {hop.to_name}"


def strength_words(fact: Fact) -> str:
    return f"{fact.strength.capitalize()}. {fact.reason}"
