"""Wins and losses by question, each opening onto the two result lists."""

from typing import Literal

import streamlit as st

from retrieval.judging.evaluation import Evaluation
from retrieval.records.judging import GRADES, Question
from retrieval.workbench import Workbench
from ui.judging.controls import grade
from ui.judging.items import item_html
from ui.text import plain, text_html

_SHOWN_CHARACTERS = 300
_ROW_HEIGHT, _SHOWN_ROWS = 35, 6


def show_duel(library: Workbench, evaluation: Evaluation, measure: str) -> None:
    baseline, *rivals = evaluation.scores
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Question by question", anchor=False, width="content")
        rival = st.selectbox("Rival", rivals, label_visibility="collapsed", width=220) if rivals else None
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
    picked = st.dataframe(
        table,
        hide_index=True,
        column_config=columns,
        height=_ROW_HEIGHT * (min(len(order), _SHOWN_ROWS) + 1) + 3,
        on_select="rerun",
        selection_mode="single-row",
        key=f"duel-{hash((*names, *order))}",
    )
    question = evaluation.questions[order[next(iter(picked["selection"]["rows"]), 0)]]
    st.html(text_html(question.text, "hl-title") + text_html(question.need, "hl-muted"))
    for column, name in zip(st.columns(2, gap="large"), names, strict=False):
        with column:
            _results(library, evaluation, question, name, [other for other in names if other != name])


def _results(library: Workbench, evaluation: Evaluation, question: Question, name: str, others: list[str]) -> None:
    graded = evaluation.graded(name, question.id)
    items = library.judging.runs.items(result for result, _ in graded)
    ranks = {
        other: {
            result.item_id: f"rank {rank}" for rank, (result, _) in enumerate(evaluation.graded(other, question.id), 1)
        }
        for other in others
    }
    st.markdown(f"**{plain(name)}**" + ("" if graded else " found nothing."))
    for rank, (result, value) in enumerate(graded, 1):
        if item := items.get(result.item_id):
            with st.container(border=True, gap="xsmall"):
                with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
                    words = "Unjudged" if value is None else f"Grade {value} {GRADES.get(value, '')}"
                    colour = _colour(value, evaluation.options.relevant_from)
                    there = "".join(f"({found.get(item.id, 'not')} in {other})" for other, found in ranks.items())
                    st.markdown(f"**{rank}** :{colour}-badge[{words.strip()}] {plain(there)}", width="content")
                    if value is None:
                        grade(library, question, item, f"duel-{name}")
                st.html(item_html(item, _SHOWN_CHARACTERS))


def _colour(value: int | None, relevant_from: int) -> Literal["gray", "blue", "orange"]:
    return "gray" if value is None else "blue" if value >= relevant_from else "orange"
