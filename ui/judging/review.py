"""Looking over the judgments: who gave them, how far they agree, what is to settle, and what has gone stale."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.records.evaluation import EvaluationOptions
from retrieval.records.grading import RULE, Case, PairAgreement
from retrieval.records.judging import Item, JudgedQuestion, JudgeRole
from ui.judging.controls import pick_grade, show_grading
from ui.judging.identity import current_judge
from ui.judging.widgets import item_html, show_download
from ui.text import counted, plain, text_html
from ui.widgets import confirmed_button, cut_list

_ROLES: dict[JudgeRole, str] = {"person": "Judge", "model": "Model-labelled", "settled": "Settled disagreements"}
_FEW_SHARED = 20
_FIRST_SHOWN = 5
_SETTLED_HERE = "settled_here"
_REASONS = {
    "split differently": "The document still has this text, but in other passages.",
    "changed": "The library no longer says this in these words.",
    "removed": "Its document is no longer in the library.",
}


def show_agreement(judging: Judging) -> None:
    found = judging.review()
    if not found.judges:
        st.info("Nothing is judged yet. When two people have graded the same items, their agreement shows here.")
        return
    figures, settling = st.columns([2, 3], gap="large")
    with figures:
        _alpha(found.agreement.alpha, found.agreement.shared)
        _pairs("Between people", found.agreement.people)
        _pairs("Model-labelled grades against people's", found.agreement.models)
        _judges(judging, found.judges)
        st.caption(f"**How grades combine.** {RULE}")
    with settling:
        _disagreements(judging, found.disagreements)


def show_stale(judging: Judging) -> None:
    if not (cases := judging.grades.ledger().stale):
        st.info("No judgment is stale. One becomes so when its text changes or goes, and is then listed here.")
        return

    def delete() -> str:
        judging.grades.delete(cases)
        return f"Deleted the judgments of {stale}."

    st.subheader(stale := counted(len(cases), "stale item"), anchor=False)
    st.caption("Their grades are kept but left out of the figures, and count again if the same text comes back.")
    if not judging.read_only:
        question = f"Delete the judgments of these {stale}, with their copies of the judged text?"
        confirmed_button("Delete all stale judgments", "stale", question, "Delete", delete, icon=":material/delete:")
    questions = judging.questions.all()
    for case in cut_list(cases, "stale", _FIRST_SHOWN, "stale item"):
        then, now = st.container(border=True).columns(2, gap="large")
        with then:
            item = _show_case(judging, questions[case.question_id], case)
        with now:
            st.caption(_REASONS[case.place.state])
            for successor in judging.grades.successors(item):
                st.html(item_html(successor))
                if not judging.read_only:
                    show_grading(judging, questions[case.question_id], successor, f"successor-{item.id}")


def _show_case(judging: Judging, question: JudgedQuestion, case: Case) -> Item:
    items = judging.grades.items([case.place.target, case.judgments[0].item_id])
    item = items.get(case.place.target) or items[case.judgments[0].item_id]
    st.html(text_html(question.text, "hl-title") + text_html(question.need, "hl-muted") + item_html(item))
    lines = []
    for judgment in case.judgments:
        who = {"person": "{}", "model": "{} (model-labelled)", "settled": "Settled by {}"}[judgment.role]
        words = f"{who.format(judgment.judge)}: {judgment.status if judgment.grade is None else judgment.grade}"
        words += "".join(f", hop {position + 1} is wrong" for position in item.wrong_positions(judgment))
        lines.append(plain(f"{words} — {judgment.note}" if judgment.note else words))
    st.markdown("  \n".join(lines))
    return item


def _alpha(alpha: float | None, shared: int) -> None:
    st.metric(
        "Agreement between people",
        "—" if alpha is None else f"{alpha:.2f}",
        help="Krippendorff's alpha for ordered grades: 1 is full agreement, and 0 is what chance gives.",
    )
    basis = f"Krippendorff's alpha, on {counted(shared, 'item')} graded by two people or more."
    if alpha is None:
        st.caption("It needs items that two people have graded, and not all with the same grade.")
    elif shared < _FEW_SHARED:
        st.caption(f"{basis} That is too few to rely on.")
    else:
        st.caption(f"{basis} From 0.80 it is usually called reliable, and from 0.67 tentative.")


def _pairs(title: str, pairs: Sequence[PairAgreement]) -> None:
    if not pairs:
        return
    st.markdown(f"**{title}**")
    rows = [
        {"Judges": f"{first} · {second}", "Items": shared, "Same": f"{identical:.0%}", "Weighted kappa": kappa}
        for first, second, shared, identical, kappa in pairs
    ]
    kappa = st.column_config.NumberColumn(format="%.2f", help="Cohen's kappa, with quadratic weights.")
    st.dataframe(rows, hide_index=True, column_config={"Weighted kappa": kappa})


def _judges(judging: Judging, judges: dict[tuple[str, JudgeRole], dict[str, int]]) -> None:
    st.markdown("**Judges**")
    rows = [
        {
            "Name": name,
            "As": _ROLES[role],
            "Graded": counts["graded"],
            "Passed": sum(counts.values()) - counts["graded"],
        }
        for (name, role), counts in judges.items()
    ]
    passed = st.column_config.NumberColumn(help="Skipped, or marked “cannot judge”.")
    picked = st.dataframe(
        rows,
        hide_index=True,
        column_config={"Passed": passed},
        on_select="rerun",
        selection_mode="single-row",
        key=f"judges-{hash(tuple(judges))}",
    )
    for name, role in (list(judges)[row] for row in picked["selection"]["rows"] if not judging.read_only):
        these = counted(sum(judges[name, role].values()), "judgment")
        copy = partial(judging.export, "csv", EvaluationOptions(), name)
        show_download(copy, "judgments.csv", "", label="Download a copy")
        confirmed_button(
            "Delete these judgments",
            f"judge-{role}-{name}",
            f"Delete the {these} of “{name}”? No copy is kept, unless you have downloaded one.",
            "Delete",
            partial(_delete_judge, judging, name, role),
            icon=":material/delete:",
        )


def _delete_judge(judging: Judging, name: str, role: JudgeRole) -> str:
    judging.grades.delete_judge(name, role)
    return f"Deleted the judgments of “{name}”."


def _disagreements(judging: Judging, cases: Sequence[Case]) -> None:
    # What was settled in this tab stays in its place, so that the next one does not slide under the pointer.
    here: set[tuple[str, str]] = st.session_state.setdefault(_SETTLED_HERE, set())
    st.subheader(
        f"{counted(sum(not case.latest('settled') for case in cases), 'disagreement')} to settle", anchor=False
    )
    shown = [case for case in cases if not case.latest("settled") or (case.question_id, case.place.target) in here]
    if (hidden := len(cases) - len(shown)) and st.toggle(f"Show the {hidden:,} settled earlier", key="with_settled"):
        shown = list(cases)
    questions = judging.questions.all()
    for case in cut_list(shown, "disagreements", _FIRST_SHOWN, "disagreement"):
        with st.container(border=True, gap="small"):
            _disagreement(judging, questions[case.question_id], case)


def _disagreement(judging: Judging, question: JudgedQuestion, case: Case) -> None:
    item, settled = _show_case(judging, question, case), case.latest("settled")

    def settle(grade: int | None) -> None:
        st.session_state[_SETTLED_HERE].add((question.id, case.place.target))
        if grade is not None:
            judging.grades.give(question, item, current_judge(), grade, role="settled")
            return
        for name in case.grades("settled"):
            judging.grades.withdraw(question, item, name, "settled")

    lapsed = settled and settled.grade != case.grade()
    state = "The judges no longer disagree, so the settled grade is set aside. " if lapsed else ""
    state += f"It counts as {case.grade()}."
    st.caption(plain(state if judging.read_only else f"{state} Settle it as {current_judge()}:"))
    if not judging.read_only:
        with st.container(horizontal=True, vertical_alignment="center"):
            pick_grade(settled.grade if settled else None, settle, f"settle-{question.id}-{item.id}", named=True)
