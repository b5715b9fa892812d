"""Who has judged, how far they agree, and the disagreements to settle."""

from collections.abc import Sequence

import streamlit as st

from retrieval.judging.agreement import Pair, review
from retrieval.judging.facade import Judging
from retrieval.judging.items import wrong_positions
from retrieval.judging.ledger import RULE, Case
from retrieval.records.judging import GRADES, Item, Judgment, Question, Role
from ui.judging.items import item_html
from ui.judging.widgets import announce, delete_button, one_page, refusing
from ui.text import counted, plain, text_html

_ROLES: dict[Role, str] = {"person": "Judge", "model": "Model-labelled", "settled": "Settled disagreements"}
_FEW_SHARED = 20
_A_PAGE = 5


def show_agreement(judging: Judging, judge: str) -> None:
    found = review(judging.grades.ledger())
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
        _disagreements(judging, found.disagreements, judge)


def judgment_words(judgment: Judgment, item: Item) -> str:
    who = {"person": "{}", "model": "{} (model-labelled)", "settled": "Settled by {}"}[judgment.role]
    words = f"{who.format(judgment.judge)}: {judgment.status if judgment.grade is None else judgment.grade}"
    words += "".join(f", hop {position + 1} is wrong" for position in wrong_positions(item, judgment))
    return f"{words} — {judgment.note}" if judgment.note else words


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


def _pairs(title: str, pairs: Sequence[Pair]) -> None:
    if not pairs:
        return
    st.markdown(f"**{title}**")
    rows = [
        {"Judges": f"{first} · {second}", "Items": shared, "Same": f"{identical:.0%}", "Weighted kappa": kappa}
        for first, second, shared, identical, kappa in pairs
    ]
    kappa = st.column_config.NumberColumn(format="%.2f", help="Cohen's kappa, with quadratic weights.")
    st.dataframe(rows, hide_index=True, column_config={"Weighted kappa": kappa})


def _judges(judging: Judging, judges: dict[tuple[str, Role], dict[str, int]]) -> None:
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
    for name, role in (list(judges)[row] for row in picked["selection"]["rows"]):
        if not judging.read_only and delete_button(
            "Delete these judgments", f"All of “{name}” go. Export the CSV first to keep a copy.", "judge"
        ):
            judging.grades.delete_judge(name, role)
            announce(f"Deleted the judgments of “{name}”.")


def _disagreements(judging: Judging, cases: Sequence[Case], judge: str) -> None:
    unsettled = [case for case in cases if case.latest("settled") is None]
    st.subheader(f"{counted(len(unsettled), 'disagreement')} to settle", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with_settled = len(cases) > len(unsettled) and st.toggle(f"Show the {len(cases) - len(unsettled):,} settled")
        shown = one_page(cases if with_settled else unsettled, _A_PAGE, "disagreements")
    questions = judging.questions.all()
    items = judging.grades.items(id_ for case in shown for id_ in (case.place.target, case.judgments[0].item_id))
    for case in shown:
        item = items.get(case.place.target) or items[case.judgments[0].item_id]
        _disagreement(judging, questions[case.question_id], item, case, judge)


def _disagreement(judging: Judging, question: Question, item: Item, case: Case, judge: str) -> None:
    key, settled = f"settle-{question.id}-{item.id}", case.latest("settled")

    @refusing()
    def settle() -> None:
        if (grade := st.session_state[key]) is not None:
            judging.grades.give(question, item, judge, grade, role="settled")
            return
        for name in case.grades("settled"):
            judging.grades.withdraw(question, item, name, "settled")

    with st.container(border=True, gap="small"):
        st.html(text_html(question.text, "hl-title") + text_html(question.need, "hl-muted") + item_html(item))
        st.markdown("  \n".join(plain(judgment_words(judgment, item)) for judgment in case.judgments))
        st.session_state[key] = settled.grade if settled and settled.grade in GRADES else None
        st.segmented_control(
            f"Settle it. For now it counts as {case.grade()}.",
            list(GRADES),
            format_func=lambda grade: f"{grade} {GRADES[grade]}",
            key=key,
            on_change=settle,
            disabled=judging.read_only,
        )
