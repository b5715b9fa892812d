from random import Random

import pytest
from scipy import stats

from retrieval.judging.agreement import ordinal_alpha, weighted_kappa
from retrieval.judging.evaluation import difference, holm, interval
from retrieval.judging.pooling import most_informative
from retrieval.judging.tuning import cross_validate
from retrieval.records.evaluation import Difference, TunedSetting
from retrieval.records.judging import RankedItem

CURRENT = TunedSetting("score", 0.5, 0.5, "none")


def test_alpha_matches_krippendorffs_example_with_missing_grades():
    # Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011).
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[int(value) for value in unit if value != "."] for unit in zip(*observers, strict=True)]
    assert ordinal_alpha(units) == pytest.approx(0.815, abs=0.0005)


def test_kappa_matches_stuarts_table_of_eye_grades():
    table = [[1520, 266, 124, 66], [234, 1512, 432, 78], [117, 362, 1772, 205], [36, 82, 179, 492]]
    pairs = [(right, left) for right, row in enumerate(table) for left, count in enumerate(row) for _ in range(count)]
    assert weighted_kappa(pairs) == pytest.approx(0.702, abs=0.0005)


def test_agreement_at_the_extremes():
    assert weighted_kappa([(0, 0), (3, 3)]) == ordinal_alpha([(0, 0), (3, 3)]) == 1
    assert weighted_kappa([(0, 3), (3, 0)]) == -1
    assert weighted_kappa([(2, 2), (2, 2)]) is ordinal_alpha([(2, 2), (2, 2)]) is ordinal_alpha([]) is None


def test_the_paired_test_and_interval_agree_with_scipy():
    after = [0.9, 0.5, 0.7, 1.0, 0.3, 0.8, 0.6, 0.9, 0.4, 0.7, 0.2]
    before = [0.7, 0.5, 0.4, 0.9, 0.4, 0.5, 0.5, 0.6, 0.4, 0.6, 0.1]
    found, expected = difference(after, before), stats.ttest_rel(after, before)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.wins, found.ties, found.losses, found.verdict) == (8, 2, 1, "better")


def test_few_or_equal_scores_give_no_false_verdict():
    assert difference([1.0] * 9, [0.0] * 9).verdict == "too few questions to tell"
    assert difference([0.5] * 12, [0.5] * 12).verdict == "the same on every question"
    assert difference([0.0] * 12, [1.0] * 12).verdict == "worse"
    assert interval([0.4]) is None


def test_holm_raises_p_by_the_comparisons_left():
    raw = {name: Difference(0.1, None, p, 1, 0, 0) for name, p in {"a": 0.04, "b": 0.01, "c": 0.03}.items()}
    assert {name: found.p for name, found in holm(raw).items()} == pytest.approx({"a": 0.06, "b": 0.03, "c": 0.06})


def test_an_interval_leaves_out_0_exactly_when_the_difference_is_clear():
    random, alone_only = Random(3), 0
    for _ in range(200):
        raw = {name: difference([random.gauss(0.12, 0.25) for _ in range(15)], [0] * 15) for name in "abcd"}
        for name, found in holm(raw).items():
            assert found.is_significant == (found.interval[0] > 0 or found.interval[1] < 0)
            alone_only += raw[name].is_significant and not found.is_significant
    assert alone_only > 50


def test_a_result_that_searches_rank_apart_comes_before_one_they_agree_on():
    def ranking(ids):
        return [RankedItem(id_, "", None, 0.0) for id_ in ids]

    assert [result.item_id for result in most_informative([ranking("xas"), ranking("ays")])] == list("xays")


def test_tuning_finds_each_setting_that_helps_every_question():
    def scores(setting):
        return [(setting.semantic_weight == 0.8) + (setting.damping == 0.7) + (setting.rerank != "none")] * 20

    best, held_out = cross_validate(CURRENT, "graph", 20, scores)
    assert {best, *held_out} == {TunedSetting("score", 0.8, 0.7, "cross-encoder")}


def test_a_setting_that_helps_one_question_shows_no_held_out_gain():
    def scores(setting):
        return [1.0] + [0.49] * 19 if setting.semantic_weight == 0.8 else [0.5] * 20

    best, held_out = cross_validate(CURRENT, "hybrid", 20, scores)
    assert best.semantic_weight == 0.8
    assert difference([scores(setting)[n] for n, setting in enumerate(held_out)], scores(CURRENT)).mean < 0
