"""Which search is best: the chart, the figures, the tests, and the questions behind them."""

from statistics import fmean

import altair as alt
import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.records.evaluation import MIN_QUESTIONS, Difference, Evaluation, EvaluationOptions
from retrieval.records.judging import GRADES, Contender, JudgedQuestion
from retrieval.text.spreadsheet import csv_bytes
from retrieval.workbench import Workbench
from ui.judging.controls import show_grading
from ui.judging.widgets import item_html, showing_progress
from ui.text import counted, plain, text_html

MEASURE_NAMES = {"nDCG": "nDCG", "R": "Recall", "P": "Precision", "RR": "MRR", "AP": "MAP", "Judged": "Judged"}
_MEANINGS = {
    "nDCG": "How near the order is to the best possible, with higher grades worth more.",
    "R": "The share of the known relevant items that were found.",
    "P": "The share of the places that hold a relevant item.",
    "RR": "One over the rank of the first relevant item.",
    "AP": "Precision at each relevant item, averaged over all that are known.",
    "Judged": "The share of the results that have a grade. The rest count as irrelevant.",
}
_HELD = "evaluation"
_SEARCHES_UNASKED = 60
_WELL_JUDGED = 0.7
_OPEN_QUESTION = "open_question"
_ROW_HEIGHT, _SHOWN_ROWS = 35, 6


def show_comparison(library: Workbench, contenders: list[Contender], options: EvaluationOptions, measure: str) -> None:
    if (evaluation := _evaluation(library, contenders, options)) is None:
        return
    if not evaluation.questions:
        st.warning("The chosen saved runs have no judged question in common. Compare fewer of them.")
        return
    baseline, means = contenders[0].name, {name: fmean(scores[measure]) for name, scores in evaluation.scores.items()}
    _headline(library.judging, evaluation, means, measure)
    chart, figures = st.columns([2, 3], gap="large")
    chart.altair_chart(_chart(evaluation, measure), width="stretch")
    with figures:
        _figures(evaluation)
    if len(contenders) > 1:
        _tests(
            library.judging.differences(evaluation, baseline, measure),
            baseline,
            f"{MEASURE_NAMES[measure]}@{options.k}",
        )
    _by_question(library.judging, evaluation, measure)
    _small_print(library, evaluation)


def _evaluation(library: Workbench, contenders: list[Contender], options: EvaluationOptions) -> Evaluation | None:
    """Scored again only when the library, the judgments or the choices have changed."""
    judging = library.judging
    ledger, questions = judging.grades.ledger(), judging.judged_questions(options)
    due = judging.runs.searches_due(contenders, questions, options.ranked, options.k)
    asked = (contenders, options, questions, judging.runs.saved(), library.settings.llm)
    held = st.session_state.get(_HELD)
    if held and held[0] is ledger and held[1] == asked and not due:
        evaluation: Evaluation = held[2]
        return evaluation
    if due > (0 if library.llm else _SEARCHES_UNASKED):
        place = st.empty()
        with place.container():
            st.write(f"These figures need {counted(due, 'search', 'searches')}, kept until the library changes.")
            if not st.button("Run the searches", type="primary"):
                return None
        place.empty()
    with showing_progress() as progress:
        evaluation = judging.evaluate(contenders, options, progress)
    st.session_state[_HELD] = (ledger, asked, evaluation)
    return evaluation


def _headline(judging: Judging, evaluation: Evaluation, means: dict[str, float], measure: str) -> None:
    count, best = len(evaluation.questions), max(means, key=means.__getitem__)
    basis = f"{MEASURE_NAMES[measure]}@{evaluation.options.k} {means[best]:.3f} on {counted(count, 'question')}"
    close = [name for name, found in judging.differences(evaluation, best, measure).items() if not found.is_significant]
    if count < MIN_QUESTIONS:
        words = f"**Too few questions to tell.** So far {plain(best)} has {plain(basis)}; a test needs {MIN_QUESTIONS}."
    elif close:
        words = f"**{plain(best)} leads** with {plain(basis)}, but not clearly over {plain(', '.join(close))}."
    else:
        words = f"**{plain(best)}{' is best' if len(means) > 1 else ''}**: {plain(basis)}."
    judged = fmean(fmean(scores["Judged"]) for scores in evaluation.scores.values())
    words += f" {1 - judged:.0%} of the results are unjudged"
    st.markdown(words + (", and count as irrelevant." if judged < _WELL_JUDGED else "."))


def _chart(evaluation: Evaluation, measure: str) -> alt.LayerChart | alt.FacetChart:
    rows = []
    for name, scores in evaluation.scores.items():
        mean = fmean(scores[measure])
        low, high = evaluation.intervals[name][measure] or (0.0, 1.0)
        rows.append({"Search": name, "Mean": mean, "From": max(low, 0.0), "To": min(high, 1.0)})
    title = f"{MEASURE_NAMES[measure]}@{evaluation.options.k}, with its 95% confidence interval"
    base = alt.Chart({"values": rows}, height=70 + 35 * len(rows)).encode(
        y=alt.Y("Search:N", sort=None, title=None),
        tooltip=["Search:N", *(alt.Tooltip(f"{field}:Q", format=".3f") for field in ("Mean", "From", "To"))],
    )
    across = alt.X("From:Q", title=title, scale=alt.Scale(zero=False), axis=alt.Axis(grid=True, tickCount=5))
    spans = base.mark_rule(strokeWidth=3, color="#1795ab", opacity=0.55).encode(x=across, x2="To:Q")
    return alt.layer(spans, base.mark_circle(size=130, color="#1795ab", opacity=1).encode(x="Mean:Q"))


def _figures(evaluation: Evaluation) -> None:
    k = evaluation.options.k
    rows = [
        {"Search": name} | {measure: fmean(values) for measure, values in scores.items()}
        for name, scores in evaluation.scores.items()
    ]
    columns = {
        measure: st.column_config.NumberColumn(f"{name}@{k}", format="%.3f", help=_MEANINGS[measure])
        for measure, name in MEASURE_NAMES.items()
    }
    st.dataframe(rows, hide_index=True, column_config=columns)


def _tests(differences: dict[str, Difference], baseline: str, measure: str) -> None:
    rows = [
        {
            f"Against {baseline}": name,
            "Verdict": found.verdict.capitalize(),
            f"Change in {measure}": f"{found.mean:+.3f}",
            "95% interval": "{:+.3f} to {:+.3f}".format(*found.interval) if found.interval else "—",
            "p": "—" if found.p is None else "< 0.001" if found.p < 0.001 else f"{found.p:.3f}",
            "Wins": found.wins,
            "Ties": found.ties,
            "Losses": found.losses,
        }
        for name, found in differences.items()
    ]
    test = st.column_config.TextColumn(help="Two-sided paired t-test, with Holm's correction for several comparisons.")
    span = st.column_config.TextColumn(help="Widened for several comparisons by as much as p is raised.")
    st.dataframe(rows, hide_index=True, column_config={"p": test, "95% interval": span})


def _by_question(judging: Judging, evaluation: Evaluation, measure: str) -> None:
    baseline, *rivals = evaluation.scores
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Question by question", anchor=False, width="content")
        rival = (
            st.selectbox("Rival", rivals, label_visibility="collapsed", width=220, key="rival", bind="query-params")
            if rivals
            else None
        )
        st.caption(plain(f"{f'against {baseline}. ' if rival else ''}Select a row to see its results."))
    names = [baseline, rival] if rival else [baseline]
    first, last = (evaluation.scores[name][measure] for name in (names[0], names[-1]))
    # The widest gaps first; with one search alone, its worst questions.
    order = sorted(range(len(first)), key=lambda position: (-abs(last[position] - first[position]), first[position]))
    table: dict[str, list[object]] = {"Question": [evaluation.questions[position].text for position in order]}
    columns = {"Question": st.column_config.TextColumn(width=560)}
    for slot, name in enumerate(names):
        table[f"score {slot}"] = [evaluation.scores[name][measure][position] for position in order]
        columns[f"score {slot}"] = st.column_config.NumberColumn(name, format="%.3f")
    if rival:
        gains = [round(last[position] - first[position], 9) for position in order]
        table["Change"], table["Outcome"] = [*gains], ["Win" if g > 0 else "Loss" if g < 0 else "Tie" for g in gains]
        columns["Change"] = st.column_config.NumberColumn(format="%+.3f")
    ordered, key = [evaluation.questions[position] for position in order], f"by-question-{hash((*names, *order))}"

    def open_row() -> None:
        for row in st.session_state[key]["selection"]["rows"]:
            st.session_state[_OPEN_QUESTION] = ordered[row].id

    st.dataframe(
        table,
        hide_index=True,
        column_config=columns,
        height=_ROW_HEIGHT * (min(len(order), _SHOWN_ROWS) + 1) + 3,
        on_select=open_row,
        selection_mode="single-row",
        key=key,
    )
    # A grade changes the order, and the question that is being graded must stay open.
    question = next((one for one in ordered if one.id == st.session_state.get(_OPEN_QUESTION)), ordered[0])
    st.session_state[_OPEN_QUESTION] = question.id
    st.html(text_html(question.text, "hl-title") + text_html(question.need, "hl-muted"))
    for column, name in zip(st.columns(2, gap="large"), names, strict=False):
        with column:
            _results(judging, evaluation, question, name, [other for other in names if other != name])


def _results(judging: Judging, evaluation: Evaluation, question: JudgedQuestion, name: str, others: list[str]) -> None:
    graded = evaluation.graded(name, question.id)
    items = judging.runs.items(result for result, *_ in graded)
    ranks = {
        other: {
            result.item_id: f"rank {rank}" for rank, (result, *_) in enumerate(evaluation.graded(other, question.id), 1)
        }
        for other in others
    }
    st.markdown(f"**{plain(name)}**" + ("" if graded else " found nothing."))
    for rank, (result, value, is_relevant) in enumerate(graded, 1):
        if item := items.get(result.item_id):
            with st.container(border=True, gap="xsmall"):
                words = "Unjudged" if value is None else f"Grade {value} {GRADES.get(value, '')}"
                colour = "gray" if value is None else "blue" if is_relevant else "orange"
                there = "".join(f"({found.get(item.id, 'not')} in {other})" for other, found in ranks.items())
                st.markdown(f"**{rank}** :{colour}-badge[{words.strip()}] {plain(there)}")
                st.html(item_html(item))
                if not judging.read_only:
                    show_grading(judging, question, item, f"result-{name}")


def _small_print(library: Workbench, evaluation: Evaluation) -> None:
    def by_question() -> bytes:
        header = ["search", "query_id", "query", *(f"{name}@{evaluation.options.k}" for name in MEASURE_NAMES)]
        rows = (
            (name, question.id, question.text, *(scores[measure][position] for measure in MEASURE_NAMES))
            for name, scores in evaluation.scores.items()
            for position, question in enumerate(evaluation.questions)
        )
        return csv_bytes(header, rows)

    for notice in evaluation.notices:
        st.caption(plain(notice))
    with st.container(horizontal=True):
        st.download_button(
            "Scores by question", by_question, "scores.csv", icon=":material/download:", on_click="ignore"
        )
        st.button(
            "Search again", icon=":material/refresh:", type="tertiary", on_click=library.judging.runs.forget_searches
        )
