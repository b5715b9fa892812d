"""The Judge page's main section: choosing what to pool, and working through it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.judging.pooling import QUESTIONS_A_SITTING, Pool, pool
from retrieval.judging.suggestions import suggest
from retrieval.records.base import stable_id
from retrieval.records.judging import Ranked
from retrieval.records.judging_runs import Contender
from retrieval.workbench import Workbench
from ui.judging.desk import Sitting, show_desk
from ui.judging.widgets import announce, set_picker, showing_progress
from ui.shell import showing_errors
from ui.text import counted, plain

_SITTING = "judging_sitting"
_POOLED: dict[Ranked, list[str]] = {"passages": ["hybrid", "semantic", "keyword", "graph"], "facts": ["graph"]}


def show_sitting(library: Workbench, judge: str) -> None:
    judging = library.judging
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = set_picker(judging)
        with st.popover("Pool", icon=":material/tune:"):
            contenders = {ranked: _contenders(judging, ranked) for ranked in _POOLED}
            depth = st.slider("Results from each", 1, 30, 5, key="depth", bind="query-params")
            only_unjudged = st.toggle("Leave out what others have graded", key="only_unjudged", bind="query-params")
        suggestions = st.popover("Model's grades", icon=":material/smart_toy:")
        names = {name for chosen in contenders.values() for name, _ in chosen}
        st.caption(f"The top {depth} of {counted(len(names), 'search', 'searches')}, blind, most informative first.")
    if not names:
        st.info("Choose at least one search under Pool.")
        return
    questions = list(judging.questions.all(set_name).values())
    name = stable_id(library.name, judge, repr((set_name, contenders, depth, only_unjudged)))
    built_for = (name, library.browse.revision(), hash(tuple(questions)))
    with st.container():
        if st.session_state.get(_SITTING, (None,))[0] != built_for:
            build = partial(pool, judging, questions, contenders, depth, judge, only_unjudged=only_unjudged)
            with st.spinner("Searching for the first items"):
                first = build(size=1)
            rest = _in_background(build) if first.reached < len(questions) else None
            st.session_state[_SITTING] = (built_for, Sitting(name, judge, first, rest))
    sitting = st.session_state[_SITTING][1]
    with suggestions:
        with_suggestions = _suggestions(judging, sitting)
    _work(library, sitting, len(questions), with_suggestions)
    if sitting.pool.notices:
        with st.expander("Notes from the searches"):
            for notice in sitting.pool.notices:
                st.caption(plain(notice))


def forget_sitting() -> None:
    st.session_state.pop(_SITTING, None)


@st.fragment
def _work(library: Workbench, sitting: Sitting, questions: int, with_suggestions: bool) -> None:
    with showing_errors():
        show_desk(library, sitting, with_suggestions=with_suggestions)
    later = questions - sitting.pool.reached
    if sitting.open_tasks():
        if later and not sitting.growing:
            st.caption(f"This pool reaches question {sitting.pool.reached:,} of {questions:,}. The rest follow.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if later or "skipped" in sitting.verdicts.values():
            label = f"Next {counted(min(later, QUESTIONS_A_SITTING), 'question')}" if later else "Return to skips"
            if st.button(label, type="primary"):
                forget_sitting()
                st.rerun()
        st.page_link("pages/evaluate.py", label="See which search is best", icon=":material/leaderboard:")


def _in_background(build: Callable[[], Pool]) -> Future[Pool]:
    thread = ThreadPoolExecutor(1, "pooling")
    try:
        return thread.submit(build)
    finally:
        thread.shutdown(wait=False)


def _contenders(judging: Judging, ranked: Ranked) -> list[Contender]:
    known = judging.runs.contenders(ranked)
    label = "Passages from" if ranked == "passages" else "Facts and paths from"
    chosen = st.multiselect(label, list(known), _POOLED[ranked], key=ranked, bind="query-params", width=420)
    return [known[name] for name in chosen]


def _suggestions(judging: Judging, sitting: Sitting) -> bool:
    st.caption("An LLM's grades are marked model-labelled, and stay out of the figures unless you ask for them.")
    if (llm := judging.resources.llm) is None:
        st.caption("Choose a language model in the sidebar to get them.")
    elif st.button("Suggest grades for this pool", help=plain(f"Sends its items and questions to {llm.destination}.")):
        whole = sitting.growing.result() if sitting.growing else sitting.pool
        with showing_progress() as progress:
            made, wanted, problem = suggest(judging, whole.tasks, progress)
        forget_sitting()
        failed = [f"{wanted - made:,} are missing, and asking again fetches only those. {problem}"] if problem else []
        announce(f"Stored {counted(made, 'model-labelled grade')}." if made or not problem else "", failed)
    return st.toggle("Show them while I judge", key="suggestions", help="Seeing one sways your own grade.")
