import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from retrieval.errors import InputError
from retrieval.judging.items import fact_item
from retrieval.records.base import no_progress
from retrieval.records.judging import Contender, now
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.judgments import upgrade_judgments
from retrieval.workbench import Workbench
from tests.judging.rivers import (
    RIVERS,
    add_questions,
    exported,
    grades_by_text,
    import_bytes,
    passages_of,
    question_about,
)
from tests.llm_server import BAD_KEY, llm_server
from tests.support import write_book

ASKED = "Who roasts the coffee?"
FIRST = "Tidewren Coffee is based in Bristol. Tidewren Coffee acquired Harbour Roasters."
SECOND = "Price skimming is a strategy that starts with a high price."
KEYWORD = {"passages": [Contender("keyword", SearchOptions(strategy="keyword"))]}


def give(library, text, shown, judge, verdict, **more):
    library.judging.grades.give(library.judging.questions.named(text), shown, judge, verdict, **more)


def stale_states(library):
    return [case.place.state for case in library.judging.grades.ledger().stale]


@pytest.mark.parametrize(
    ("verdicts", "combined"),
    [((3,), 3), ((3, 0), 0), ((0, 2, 3), 2), ((0, 1, 2, 3), 1), ((2, "skipped", "cannot judge"), 2)],
)
def test_people_combine_by_the_lower_median(rivers, verdicts, combined):
    for judge, verdict in zip("ABCD", verdicts, strict=False):
        give(rivers, ASKED, passages_of(rivers, "Po")[0], f"Judge {judge}", verdict)
    assert grades_by_text(rivers) == {ASKED: {"d9": combined}}


def test_a_disagreement_is_listed_and_a_settled_grade_wins(rivers):
    (passage,) = passages_of(rivers, "Po")
    give(rivers, ASKED, passage, "Judge A", 3)
    give(rivers, ASKED.upper(), passage, "Judge B", 0)
    (case,) = rivers.judging.review().disagreements
    assert case.grades("person") == {"Judge A": 3, "Judge B": 0}
    give(rivers, ASKED, passage, "Judge B", 2, role="settled")
    assert grades_by_text(rivers) == {ASKED: {"d9": 2}}
    rivers.judging.grades.delete_judge("Judge B", "settled")
    rivers.judging.grades.withdraw(rivers.judging.questions.named(ASKED), passage, "Judge B")
    assert grades_by_text(rivers) == {ASKED: {"d9": 3}}


def test_a_settlement_stays_listed_and_lapses_when_the_judges_agree(rivers):
    (passage,) = passages_of(rivers, "Po")
    give(rivers, ASKED, passage, "Judge A", 0)
    give(rivers, ASKED, passage, "Judge B", 3)
    give(rivers, ASKED, passage, "Judge B", 1, role="settled")
    for changed, counted in ((2, 1), (3, 3)):
        give(rivers, ASKED, passage, "Judge A", changed)
        (case,) = rivers.judging.review().disagreements
        assert (case.latest("settled").grade, grades_by_text(rivers)) == (1, {ASKED: {"d9": counted}})


def test_names_that_differ_in_case_are_one_judge_and_an_upgrade_joins_them(rivers):
    po, nile = (passages_of(rivers, name)[0] for name in ("Po", "Nile"))
    give(rivers, ASKED, po, "Judge Å", 0)
    give(rivers, ASKED, po, "judge å", 1)
    import_bytes(rivers, f"query,docid,rating,judge\n{ASKED},{nile.id},2,JUDGE Å\n")
    with rivers.resources.catalog.writing() as tables:
        stored = tables.judgments.all()
        assert sorted((j.judge, j.grade) for j in stored) == [("Judge Å", 1), ("Judge Å", 2)]
        # As the first release stored them.
        tables.judgments.put([j._replace(judge="judge å", grade=3, made=now()) for j in stored if j.item_id == po.id])
    with closing(sqlite3.connect(rivers.resources.catalog.path)) as db, db:
        upgrade_judgments(db)
    review, data = rivers.judging.review(), exported(rivers, "csv")
    assert (review.judges, review.disagreements) == ({("Judge Å", "person"): {"graded": 2}}, [])
    assert grades_by_text(rivers) == {ASKED: {"d9": 3, "d4": 2}}
    assert (data.decode().count("Judge Å"), f"Earlier ({now()[:10]}): 1." in data.decode()) == (2, True)
    assert import_bytes(rivers, data).judgments == 0
    rivers.judging.grades.delete_judge("JUDGE Å", "person")
    assert rivers.judging.grades.ledger().cases == []


def test_grades_are_current_after_few_changes_and_after_many(rivers):
    (passage,) = passages_of(rivers, "Po")
    give(rivers, ASKED, passage, "Judge A", 1)
    assert grades_by_text(rivers) == {ASKED: {"d9": 1}}
    give(rivers, "Why?", passage, "Judge A", 2)
    rivers.judging.grades.withdraw(rivers.judging.questions.named(ASKED), passage, "Judge A")
    assert grades_by_text(rivers) == {"Why?": {"d9": 2}}
    import_bytes(rivers, "query,docid,rating\n" + "".join(f"Question {n},d1,3\n" for n in range(400)))
    assert len(grades_by_text(rivers)) == 401


def test_a_document_takes_its_best_passages_grade(rivers):
    for passage, grade in zip(passages_of(rivers, "Volga"), (1, 3, 0), strict=False):
        give(rivers, ASKED, passage, "Judge A", grade)
    assert grades_by_text(rivers) == {ASKED: {"d11": 3}}


@pytest.mark.parametrize(("judge", "verdict"), [("Judge A", 4), ("Judge A", "good"), (" ", 2)])
def test_a_bad_judgment_is_refused(rivers, judge, verdict):
    with pytest.raises(InputError):
        give(rivers, ASKED, passages_of(rivers, "Po")[0], judge, verdict)
    assert rivers.judging.questions.all() == {}


def test_judges_grade_at_once_during_indexing_and_empty_no_cache(rivers):
    passages, revision = [passages_of(rivers, name)[0] for name in RIVERS], rivers.browse.revision()

    def judge_all(judge):
        for passage in passages:
            give(rivers, ASKED, passage, judge, 2)

    with rivers.resources.writer(no_progress), ThreadPoolExecutor(3) as threads:
        list(threads.map(judge_all, ("Judge A", "Judge B", "Judge C")))
    assert [len(case.judgments) for case in rivers.judging.grades.ledger().cases] == [3] * len(RIVERS)
    assert rivers.browse.revision() == revision


def test_a_grade_follows_its_text_and_never_moves_to_other_text(library, tmp_path):
    def publish(body, folder="a"):
        library.add(write_book(tmp_path / folder / "notes.md", "Notes", body))
        return {passage.content: passage for passage in passages_of(library, "Notes")}

    original = f"## One\n\n{FIRST}\n\n## Two\n\n{SECOND}"
    give(library, ASKED, publish(original)[FIRST], "Judge A", 3, note="the roaster")

    moved = publish(f"## Two\n\n{SECOND}\n\n## Later\n\n{FIRST}")
    assert grades_by_text(library) == {ASKED: {moved[FIRST].id: 3}}

    publish(original.replace("acquired", "never acquired"))
    assert (grades_by_text(library), stale_states(library)) == ({}, ["changed"])
    assert FIRST in exported(library, "csv").decode()

    publish(f"## One\n\n{FIRST}\n\n{SECOND}")
    assert (grades_by_text(library), stale_states(library)) == ({}, ["split differently"])
    (judged,) = library.judging.grades.items([moved[FIRST].id]).values()
    assert [item.text for item in library.judging.grades.successors(judged)] == [f"{FIRST}\n\n{SECOND}"]

    library.remove("Notes")
    assert stale_states(library) == ["removed"]
    assert exported(library).decode().split()[2:] == [moved[FIRST].id, "3"]

    elsewhere = publish(original, "b")[FIRST]
    assert elsewhere.id != moved[FIRST].id
    assert (grades_by_text(library), stale_states(library)) == ({ASKED: {elsewhere.id: 3}}, [])
    give(library, ASKED, elsewhere, "Judge A", 1)
    assert grades_by_text(library) == {ASKED: {elsewhere.id: 1}}
    library.judging.grades.withdraw(library.judging.questions.named(ASKED), elsewhere, "Judge A")
    assert library.judging.grades.ledger().cases == []


def test_a_facts_grade_outlives_its_passage_but_not_its_sentence(library, tmp_path):
    def publish(body):
        library.add(write_book(tmp_path / "notes.md", "Notes", body))

    def acquisition():
        return library.connect("Tidewren Coffee", "Harbour Roasters").paths[0]

    publish(FIRST)
    before = acquisition()
    give(library, ASKED, before, "Judge A", 2, wrong_hops=[0])
    publish(f"{FIRST} {SECOND}")
    assert acquisition().id != before.id
    assert grades_by_text(library, "facts") == {ASKED: {fact_item(acquisition()).id: 2}}
    publish(FIRST.replace("Roasters.", "Roasters by mistake."))
    assert (grades_by_text(library, "facts"), stale_states(library)) == ({}, ["changed"])

    library.judging.grades.delete(library.judging.grades.ledger().stale)
    assert library.judging.grades.items([fact_item(before).id]) == {}


def test_a_pool_resumes_with_unseen_items_first_and_skips_last(rivers):
    questions = add_questions(rivers, *map(question_about, ("Po", "Nile", "Elbe")))

    def pooled(judge, **options):
        return rivers.judging.pool(questions, KEYWORD, 2, judge, size=1, **options)

    done, skipped = pooled("Judge A").tasks
    assert done.item.text == RIVERS["Po"]
    rivers.judging.grades.give(done.question, done.item, "Judge A", 3)
    rivers.judging.grades.give(skipped.question, skipped.item, "Judge A", "skipped")
    resumed = pooled("Judge A")
    assert [task.question for task in resumed.tasks if not task.is_done] == [questions[1], questions[1], questions[0]]
    assert [task.key for task in pooled("Judge B").tasks] == [done.key, skipped.key]
    assert [task.key for task in pooled("Judge B", only_unjudged=True).tasks] == [skipped.key]


def test_a_models_grades_stay_apart_and_are_compared_with_peoples(rivers):
    questions = add_questions(rivers, f"{question_about('Po')} | The name of the sea")
    tasks = rivers.judging.pool(questions, KEYWORD, 3, "Judge A").tasks
    with llm_server() as server, Workbench("default", server.settings(home=rivers.resources.settings.home)) as same:
        server.respond = lambda request: {"reason": "=Stand-in", "grade": 3 * ("Turin" in request.data["text"])}
        server.queue(BAD_KEY)
        first = same.judging.suggest(tasks)
        assert (first.made, first.wanted, bool(first.problem)) == (2, 3, True)
        assert same.judging.suggest(tasks) == (1, 1, "")
        assert server.requests[0].data["need"] == "The name of the sea"
    assert grades_by_text(rivers) == {}
    assert exported(rivers) == b""
    assert exported(rivers, "csv").count(b"model-labelled") == 3
    assert sorted(grades_by_text(rivers, with_model=True)[questions[0].text].values()) == [0, 0, 3]

    for task, grade in zip(tasks, (3, 1), strict=False):
        rivers.judging.grades.give(task.question, task.item, "Judge A", grade)
    assert sorted(grades_by_text(rivers, with_model=True)[questions[0].text].values()) == [0, 1, 3]
    found = rivers.judging.review()
    assert [(pair.shared, pair.identical) for pair in found.agreement.models] == [(2, 0.5)]
    assert (found.agreement.shared, found.disagreements) == (0, [])


def test_a_screen_that_is_out_of_date_neither_replaces_nor_withdraws_a_grade(rivers):
    grades, (passage,) = rivers.judging.grades, passages_of(rivers, "Po")
    judged, first = (rivers.judging.questions.named(ASKED), passage, "Judge A"), now()
    assert [grades.give(*judged, 1, made=first, seen="") for _ in range(2)] == [True, True]
    grades.give(*judged, 3, note="From another page")
    assert (grades.give(*judged, 0, made=now(), seen=first), grades.withdraw(*judged, seen=first)) == (False, False)
    (held,) = grades.case(*judged[:2]).judgments
    assert (held.grade, held.note, grades.withdraw(*judged, seen=held.made)) == (3, "From another page", True)
    assert grades_by_text(rivers) == {}


def test_questions_and_sets_are_renamed_and_deleted(rivers):
    questions, (passage,) = rivers.judging.questions, passages_of(rivers, "Po")
    mistyped, other = add_questions(rivers, "Wich sea?", "Which river?")
    for question in (mistyped, other):
        give(rivers, question.text, passage, "Judge A", 3)
    with pytest.raises(InputError, match="already a question"):
        questions.reword(mistyped, "which river?")
    questions.reword(mistyped, "Which sea?")
    give(rivers, "Wich sea?", passage, "Judge A", 0)
    assert grades_by_text(rivers) == {"Which sea?": {"d9": 3}, "Which river?": {"d9": 3}, "Wich sea?": {"d9": 0}}
    questions.rename_set("mine", " Seas ")
    questions.delete([other.id])
    assert [question.text for question in questions.all("Seas").values()] == ["Which sea?"]
    assert set(grades_by_text(rivers)) == {"Which sea?", "Wich sea?"}
    add_questions(rivers, "Why?")
    with pytest.raises(InputError, match="already a question set"):
        questions.rename_set("mine", "Seas")
