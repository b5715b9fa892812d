"""Which search is best on this library's judgments, and making it better."""

import streamlit as st

from retrieval.records.evaluation import MAX_DEPTH, EvaluationOptions
from retrieval.records.judging import GRADES, Ranked
from ui.judging.answers import show_reader_scores
from ui.judging.comparison import MEASURE_NAMES, show_comparison
from ui.judging.tuning import show_saved, show_tuning
from ui.judging.widgets import section_picker, set_picker
from ui.shell import open_page, showing_errors
from ui.text import counted

COMPARED: dict[Ranked, list[str]] = {
    "passages": ["hybrid", "semantic", "keyword", "graph"],
    "facts": ["graph", "graph-1-hop"],
}

library = open_page("Evaluate")
judging = library.judging

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Evaluate", anchor=False, width="content")
    section = section_picker(["Compare", "Answers", *([] if library.read_only else ["Tune"]), "Saved"])

with showing_errors():
    if section == "Answers":
        show_reader_scores(library)
        st.stop()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = set_picker(judging)
        kinds: list[Ranked] = ["passages"] if section == "Tune" else list(COMPARED)
        ranked = st.selectbox("Ranking", kinds, key="ranking", bind="query-params", width=130)
        known = judging.runs.contenders(ranked)
        if section == "Compare":
            label = "Searches (the first is the baseline)"
            names = st.multiselect(label, list(known), COMPARED[ranked], key=f"{ranked}_of", bind="query-params")
        with st.popover("Measures", icon=":material/tune:"):
            scored = [measure for measure in MEASURE_NAMES if measure != "Judged"]
            measure = st.selectbox(
                "Chart and test", scored, format_func=MEASURE_NAMES.__getitem__, key="measure", bind="query-params"
            )
            options = EvaluationOptions(
                ranked=ranked,
                question_set=set_name,
                k=st.number_input("Results counted (k)", 1, MAX_DEPTH, 10, key="k", bind="query-params"),
                relevant_from=st.selectbox(
                    "Relevant from",
                    (1, 2, 3),
                    None,
                    placeholder="2, or 1 in qrels of only 0 and 1",
                    format_func=lambda g: f"{g} {GRADES[g]}",
                    key="relevant_from",
                    bind="query-params",
                ),
                with_model=st.toggle(
                    "Use model-labelled grades where no person gave one", key="with_model", bind="query-params"
                ),
            )
    if options.with_model:
        st.caption("These figures include model-labelled grades.")
    if stale := len(judging.grades.ledger().stale):
        st.caption(f"{counted(stale, 'judged item')} went stale when the library changed. The Judge page lists them.")

    if section == "Saved":
        show_saved(judging, options)
    elif not judging.judged_questions(options):
        st.info(f"No {ranked} are graded for these questions yet. Figures appear from the first grade on.")
        if not library.read_only:
            st.page_link("pages/judge.py", label="Judge results, or import judgments", icon=":material/rule:")
    elif section == "Tune":
        show_tuning(library, options)
    elif names:
        show_comparison(library, [known[name] for name in names], options, measure)
    else:
        st.info("Choose at least one search.")
