"""Changing how the library searches: tuning on its judgments, and saved runs and settings to compare with."""

from functools import partial
from typing import get_args

import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.records.evaluation import FOLDS, MAX_QUESTIONS, EvaluationOptions, Tunable, Tuning
from retrieval.records.search import Expansion, Reranker, SearchOptions, Strategy
from retrieval.workbench import Workbench
from ui.judging.widgets import refusing, show_download, showing_progress
from ui.text import plain
from ui.widgets import announce, confirmed_button, once_button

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
    asked = (library.version, strategy, options)
    with st.container(horizontal=True, vertical_alignment="center"):
        started = once_button("Tune on my judgments", "tune", type="primary")
        is_tuned = bool(library.preferences.tuned().model_fields_set)
        origin = "tuned" if is_tuned else "built in"
        st.caption(f"Now {origin}: {judging.current_setting().describe(strategy)}.", width="content")
        if is_tuned and once_button("Return to the built-in settings", "untune", type="tertiary"):
            library.preferences.set_tuned(SearchOptions())
            announce("This library searches with the built-in settings again.")
            st.rerun()
    if started:
        with refusing(), showing_progress() as progress:
            st.session_state[_HELD] = (asked, judging.tune(strategy, options, progress))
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
            if once_button(
                "Apply to this library", "apply", help="Every search of it then starts from these settings."
            ):
                library.judging.apply_setting(found.best)
                announce(f"This library now searches with {found.best.describe(found.strategy)}.")
                st.rerun()
        for notice in found.notices:
            st.caption(plain(notice))


def show_saved(judging: Judging, options: EvaluationOptions) -> None:
    runs, settings = st.columns(2, gap="large")
    with runs:
        st.subheader("Saved runs", anchor=False)
        st.caption("A run keeps today's results. Save one before a change, and compare it with the search after.")
        if not judging.read_only:
            _save_run(judging, options)
        for name, run in judging.runs.saved().items():
            made = _words(SearchOptions.model_validate_json(run.options)) if run.options else "imported"
            _row(judging, name, f"{run.ranked}, {run.made[:16].replace('T', ' ')} UTC, {made}", is_run=True)
    with settings:
        st.subheader("Saved settings", anchor=False)
        st.caption("Settings search afresh each time. Those of the graph strategy can rank facts too.")
        if not judging.read_only:
            _save_settings(judging)
        for name, chosen in judging.runs.saved_settings().items():
            _row(judging, name, _words(chosen), is_run=False)


def _save_run(judging: Judging, options: EvaluationOptions) -> None:
    live = {name: found for name, found in judging.runs.contenders(options.ranked).items() if found.options}
    with st.form("save_run"):
        chosen = st.selectbox(f"The top {options.k} {options.ranked} of", list(live))
        name = st.text_input("Name of the run", placeholder="before re-indexing")
        submitted = st.form_submit_button("Save run", key="save_run_once")
    if submitted:
        with refusing():
            questions = list(judging.questions.all(options.question_set).values())
            with showing_progress() as progress:
                judging.runs.save(name, live[chosen], questions, options.ranked, options.k, progress)
            announce(f"Saved the run “{name}”. Choose it under Compare.")
            st.rerun()


def _save_settings(judging: Judging) -> None:
    now, fusions = judging.current_setting(), ["score", "rrf"]
    with st.form("save_settings"):
        left, right = st.columns(2)
        fields = {
            "strategy": left.selectbox("Strategy", get_args(Strategy)),
            "rerank": right.selectbox("Reranker", get_args(Reranker), get_args(Reranker).index(now.rerank)),
            "fusion": left.selectbox("Fusion", fusions, fusions.index(now.fusion)),
            "expand": right.multiselect("Expand the question by", get_args(Expansion)),
            "semantic_weight": left.slider("Weight of meaning, against words", 0.0, 1.0, now.semantic_weight, 0.05),
            "damping": right.slider("Damping (graph)", 0.05, 0.95, now.damping, 0.05),
            "depth": right.slider("Hops (graph)", 1, 4, SearchOptions().depth),
        }
        name = left.text_input("Name of the settings", placeholder="hybrid, reranked")
        submitted = st.form_submit_button("Save settings", key="save_settings_once")
    if submitted:
        with refusing():
            judging.runs.save_settings(name, SearchOptions.model_validate(fields))
            announce(f"Saved the settings “{name}”. Choose them under Compare.")
            st.rerun()


def _row(judging: Judging, name: str, about: str, *, is_run: bool) -> None:
    def delete() -> str:
        judging.runs.delete(name)
        return f"Deleted “{name}”."

    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{plain(name)}**  \n:small[{plain(about)}]", width="stretch")
        if is_run:
            show_download(partial(judging.export_run, name), f"{name}.run.txt", "The TREC run alone")
        if not judging.read_only:
            question = f"Delete “{name}”? Judgments stay."
            confirmed_button(
                "Delete", f"saved-{name}", question, "Delete", delete, icon=":material/delete:", type="tertiary"
            )


def _words(options: SearchOptions) -> str:
    changed = options.model_dump(mode="json", exclude_defaults=True, exclude={"strategy", "one_per_document"})
    return ", ".join([options.strategy, *(f"{name.replace('_', ' ')} {value}" for name, value in changed.items())])
