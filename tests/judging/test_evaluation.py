import json
from math import log2

import ir_measures
import pytest

from retrieval.errors import InputError
from retrieval.judging.files import source_at
from retrieval.records.evaluation import EvaluationOptions
from retrieval.records.search import SearchOptions
from tests.judging.rivers import RIVERS, import_bytes, passages_of
from tests.support import copy_home, hoplight, write_book


def evaluated(library, *names, **options):
    options = EvaluationOptions(**options)
    return library.judging.evaluate(library.judging.runs.named(names, options.ranked), options)


def test_the_commands_agree_with_ir_measures_and_give_the_qrels_back(rivers, beir_folder):
    home = rivers.resources.settings.home
    assert hoplight(home, "judgments", "import", beir_folder).returncode == 0
    qrels = hoplight(home, "judgments", "export").stdout
    given = (line.split() for line in (beir_folder / "qrels" / "test.tsv").read_text().splitlines()[1:])
    assert sorted(qrels.splitlines()) == sorted(f"{query} 0 {document} {grade}" for query, document, grade in given)

    figures = json.loads(hoplight(home, "eval", "--strategy", "hybrid", "--strategy", "keyword", "--json").stdout)
    assert list(figures) == ["hybrid", "keyword"]
    assert list(figures["hybrid"]) == ["nDCG@10", "R@10", "P@10", "RR@10", "AP@10", "Judged@10"]
    run = hoplight(home, "run", beir_folder / "queries.jsonl").stdout
    expected = ir_measures.calc_aggregate(
        map(ir_measures.parse_measure, "nDCG@10 R(rel=2)@10 P(rel=2)@10 RR(rel=2)@10 AP(rel=2)@10 Judged@10".split()),
        list(ir_measures.read_trec_qrels(qrels)),
        list(ir_measures.read_trec_run(run)),
    )
    assert figures["hybrid"] == pytest.approx(
        {str(measure).replace("(rel=2)", ""): value for measure, value in expected.items()}
    )


def test_no_judgments_is_an_empty_result_and_a_wrong_name_an_error(rivers_home, tmp_path):
    home = copy_home(rivers_home, tmp_path)
    empty, wrong = hoplight(home, "eval", "--json"), hoplight(home, "eval", "--strategy", "hybird")
    assert (empty.returncode, json.loads(empty.stdout)) == (0, {})
    assert wrong.returncode == 1
    assert "Choose from: hybrid" in wrong.stderr


def test_figures_match_a_ranking_worked_out_on_paper(rivers):
    import_bytes(rivers, "query_id,query,docid,rating\nq,Why?,d1,3\nq,Why?,d2,1\nq,Why?,d3,0\nq,Why?,d4,2\n")
    import_bytes(rivers, "q Q0 d2 1 4 x\nq Q0 d7 2 3 x\nq Q0 d1 3 2 x\nq Q0 d3 4 1 x\n", "paper.txt")
    ndcg = (1 + 3 / 2) / (3 + 2 / log2(3) + 1 / 2)
    lenient, strict = (evaluated(rivers, "paper", k=4, relevant_from=least) for least in (1, 2))
    assert list(lenient.means()["paper"].values()) == pytest.approx([ndcg, 2 / 3, 2 / 4, 1, (1 + 2 / 3) / 3, 3 / 4])
    assert list(strict.means()["paper"].values()) == pytest.approx([ndcg, 1 / 2, 1 / 4, 1 / 3, 1 / 3 / 2, 3 / 4])
    assert [grade for _, grade, _ in lenient.graded("paper", "q")] == [1, None, 3, 0]
    assert "too few questions" in lenient.notices[0]


def test_a_grade_of_1_is_relevant_only_in_a_collection_that_has_nothing_higher(rivers):
    def found():
        return evaluated(rivers, "keyword", k=1).scores["keyword"]["P"]

    rivers.judging.grades.give(rivers.judging.questions.named("Turin"), passages_of(rivers, "Po")[0], "Judge A", 1)
    assert found() == [0]
    assert "nothing is relevant" in evaluated(rivers, "keyword").notices[-1]
    import_bytes(rivers, "query,docid,rating\nCairo,d4,1\nCairo,d5,0\n", "binary.csv")
    import_bytes(rivers, "query,docid,rating\nRome,d5,1\nWarsaw,d6,2\n", "graded.csv")
    assert found() == [0, 1, 0, 1]


def test_a_question_with_no_result_scores_zero(rivers):
    import_bytes(rivers, "query,docid,rating\nTurin,d9,1\nzzzz,d9,1\n")
    assert evaluated(rivers, "keyword").scores["keyword"]["nDCG"] == [1, 0]


def test_searches_are_kept_over_new_grades_and_not_over_a_change(rivers):
    import_bytes(rivers, "query,docid,rating\nTurin,d9,1\n")
    runs, questions = rivers.judging.runs, rivers.judging.questions.all().values()
    keyword = runs.named(["keyword"], "passages")
    evaluated(rivers, "keyword")
    import_bytes(rivers, "query,docid,rating\nTurin,d1,1\n")
    assert runs.searches_due(keyword, questions, "passages", 10) == 0
    assert evaluated(rivers, "keyword").means()["keyword"]["R@10"] == 0.5
    rivers.remove("d9")
    assert runs.searches_due(keyword, questions, "passages", 10) == 1


def test_facts_and_whole_books_are_evaluated_from_the_first_grade(own_sample):
    judging = own_sample.judging
    question = judging.questions.named("What is market segmentation?")
    judging.grades.give(question, own_sample.graph(question.text).facts[1], "Judge A", 3)
    assert evaluated(own_sample, "graph", ranked="facts").means()["graph"]["RR@10"] == 0.5
    assert evaluated(own_sample, "hybrid").means() == {}

    import_bytes(
        own_sample, f"query,docid,rating\n{question.text},{own_sample.search(question.text).hits[0].document_id},2"
    )
    assert evaluated(own_sample, "hybrid").means()["hybrid"]["nDCG@10"] == 1


def test_a_saved_run_keeps_its_results_and_their_grades_after_a_change(library, tmp_path):
    library.add(write_book(tmp_path / "po.md", "Po", RIVERS["Po"]))
    judging = library.judging
    question = judging.questions.named("Turin")
    judging.grades.give(question, passages_of(library, "Po")[0], "Judge A", 3)
    judging.runs.save("before", *judging.runs.named(["keyword"], "passages"), [question], "passages", 10)
    library.add(write_book(tmp_path / "po.md", "Po", "Turin makes cars."))
    assert {name: s["nDCG"] for name, s in evaluated(library, "before", "keyword").scores.items()} == {
        "before": [1],
        "keyword": [0],
    }
    judging.grades.give(judging.questions.named("cars"), passages_of(library, "Po")[0], "Judge A", 3)
    assert "1 of 2 judged questions are left out" in evaluated(library, "before", "keyword").notices[0]
    with pytest.raises(InputError, match="already names"):
        judging.runs.save_settings("before", SearchOptions())


def test_tuning_refuses_too_few_questions(rivers):
    import_bytes(rivers, "query,docid,rating\nTurin,d9,1\n")
    with pytest.raises(InputError, match="too few questions"):
        rivers.judging.tune("hybrid", EvaluationOptions())


def test_tuning_undoes_a_bad_setting_and_then_finds_no_gain(rivers, beir_folder):
    rivers.judging.import_(source_at(beir_folder))
    # No word of these is in any document, so only their meaning finds the river.
    countries = (
        "Hungary Switzerland Britain France Egypt Vatican Poland Portugal Saxony Piedmont Brittany Russia".split()
    )
    import_bytes(rivers, "query,docid,rating\n" + "".join(f"{name},d{n},3\n" for n, name in enumerate(countries)))
    rivers.preferences.set_tuned(SearchOptions(semantic_weight=0, keyword_weight=1))
    options = EvaluationOptions(question_set="labels")

    found = rivers.judging.tune("hybrid", options)
    assert (found.before, found.is_worth_applying, found.gain.is_significant) == (0, True, True)
    rivers.judging.apply_setting(found.best)
    assert rivers.judging.current_setting() == found.best
    assert rivers.search("Egypt").hits[0].original_document == "Nile"
    assert rivers.judging.tune("hybrid", options).verdict.startswith("No gain")
