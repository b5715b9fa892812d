"""Tuning the library's search on its judgments."""

import streamlit as st

from retrieval.judging.evaluation import EvaluationOptions
from retrieval.judging.tuning import FOLDS, MAX_QUESTIONS, Tunable, Tuning, apply_tuning, current_setting, tune
from retrieval.records.search import SearchOptions
from retrieval.workbench import Workbench
from ui.judging.widgets import announce, refusing, showing_progress
from ui.text import plain

_HELD = "tuning"
_STRATEGIES: dict[Tunable, str] = {
    "hybrid": "Fusion weights and reranker.",
    "graph": "Fusion weights, damping and reranker. Slower.",
}


def show_tuning(library: Workbench, options: EvaluationOptions) -> None:
    judging = library.judging
    st.write(
        f"Settings are tried on up to {MAX_QUESTIONS} judged questions. The gain is measured by {FOLDS}-fold "
        "cross-validation, on questions that played no part in the choice."
    )
    strategy = st.radio("Tune for", list(_STRATEGIES), captions=list(_STRATEGIES.values()), horizontal=True)
    asked = (library.name, library.browse.revision(), strategy, options)
    with st.container(horizontal=True, vertical_alignment="center"):
        started = st.button("Tune on my judgments", type="primary")
        is_tuned = bool(library.preferences.tuned().model_fields_set)
        origin = "tuned" if is_tuned else "built in"
        st.caption(f"Now {origin}: {current_setting(judging).describe(strategy)}.", width="content")
        if is_tuned and st.button("Return to the built-in settings", type="tertiary"):
            library.preferences.set_tuned(SearchOptions())
            announce("This library searches with the built-in settings again.")
    if started:
        with refusing(), showing_progress() as progress:
            st.session_state[_HELD] = (asked, tune(judging, strategy, options, progress))
    held_for, found = st.session_state.get(_HELD, (None, None))
    if held_for == asked:
        _outcome(library, found)


def _outcome(library: Workbench, found: Tuning) -> None:
    with st.container(border=True):
        now, tuned, unjudged, record = st.columns(4)
        now.metric(f"{found.measure} now", f"{found.before:.3f}")
        change = f"{found.gain.mean:+.3f}" if found.gain.mean else None
        tuned.metric("Tuned, on held-out questions", f"{found.after:.3f}", change)
        unjudged.metric(
            "Unjudged results",
            f"{1 - found.judged_before:.0%} → {1 - found.judged_after:.0%}",
            help="They count as irrelevant, which favours the settings whose results you judged.",
        )
        record.metric("Wins, ties, losses", f"{found.gain.wins} · {found.gain.ties} · {found.gain.losses}")
        st.markdown(f"**{plain(found.verdict)}**")
        if found.is_worth_applying:
            st.write(f"Best on all {found.questions} questions: {found.best.describe(found.strategy)}.")
            if st.button("Apply to this library", help="Every search of it then starts from these settings."):
                apply_tuning(library.judging, found.best)
                announce(f"This library now searches with {found.best.describe(found.strategy)}.")
        for notice in found.notices:
            st.caption(plain(notice))
