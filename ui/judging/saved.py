"""Saved runs and saved settings, which join the strategies in every comparison."""

from functools import partial
from typing import get_args

import streamlit as st

from retrieval.judging.evaluation import EvaluationOptions
from retrieval.judging.exchange.exporting import export_run
from retrieval.judging.facade import Judging
from retrieval.judging.tuning import current_setting
from retrieval.records.search import Expansion, Reranker, SearchOptions, Strategy
from ui.judging.widgets import announce, delete_button, refusing, showing_progress
from ui.text import plain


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
        submitted = st.form_submit_button("Save run")
    if submitted:
        with refusing():
            questions = list(judging.questions.all(options.question_set).values())
            with showing_progress() as progress:
                judging.runs.save(name, live[chosen], questions, options.ranked, options.k, progress)
            announce(f"Saved the run “{name}”. Choose it under Compare.")


def _save_settings(judging: Judging) -> None:
    now, fusions = current_setting(judging), ["score", "rrf"]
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
        submitted = st.form_submit_button("Save settings")
    if submitted:
        with refusing():
            judging.runs.save_settings(name, SearchOptions.model_validate(fields))
            announce(f"Saved the settings “{name}”. Choose them under Compare.")


def _row(judging: Judging, name: str, about: str, *, is_run: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{plain(name)}**  \n:small[{plain(about)}]", width="stretch")
        if is_run:
            st.download_button(
                "TREC run",
                partial(export_run, judging, name),
                f"{name}.run.txt",
                key=f"download-{name}",
                icon=":material/download:",
                type="tertiary",
                on_click="ignore",
            )
        if not judging.read_only and delete_button("Delete", f"“{name}” goes. Judgments stay.", f"delete-{name}"):
            judging.runs.delete(name)
            announce(f"Deleted “{name}”.")


def _words(options: SearchOptions) -> str:
    changed = options.model_dump(mode="json", exclude_defaults=True, exclude={"strategy", "one_per_document"})
    return ", ".join([options.strategy, *(f"{name.replace('_', ' ')} {value}" for name, value in changed.items())])
