from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from inspector import Goal, InspectorError, wording
from inspector.evaluation.holdout import Holdout, Scored
from inspector.evaluation.rates import Rate, needed_to_show
from inspector.storage.dataset import Photo

scores = st.lists(st.integers(5, 30).map(lambda n: n / 10), min_size=1, max_size=15)
EVERY_THRESHOLD = [n / 20 for n in range(70)]


def holdout(good, defective, unjudgeable_good=0, kinds=("dent",), first=None):
    labelled = [("good", s, True) for s in good] + [("good", 0.1, False)] * unjudgeable_good
    labelled += [(kinds[n % len(kinds)], s, True) for n, s in enumerate(defective)]
    return Holdout(
        [Scored(Photo("", Path(), "", (1, 1), 255, k), *rest) for k, *rest in labelled], first
    )


@given(scores, scores, st.sampled_from(EVERY_THRESHOLD))
def test_figures_agree_with_scikit_learn(good, defective, threshold):
    report = holdout(good, defective).report(threshold)
    truth = [False] * len(good) + [True] * len(defective)
    rejected = [score > threshold for score in good + defective]
    assert report.auroc == pytest.approx(metrics.roc_auc_score(truth, good + defective))
    assert report.recall == pytest.approx(metrics.recall_score(truth, rejected))
    assert report.accuracy == pytest.approx(metrics.accuracy_score(truth, rejected))
    assert report.f1 == pytest.approx(metrics.f1_score(truth, rejected))
    precision = pytest.approx(metrics.precision_score(truth, rejected)) if any(rejected) else None
    assert report.precision == precision
    matrix = [list(map(int, row[1:])) for row in wording.confusion(report)[1:]]
    assert matrix == metrics.confusion_matrix(truth, rejected).tolist()


@given(scores, scores)
def test_curves_agree_with_scikit_learn(good, defective):
    false_rejects, recall, precision = holdout(good, defective).ranks.curves()
    truth = [False] * len(good) + [True] * len(defective)
    x, y, _ = metrics.roc_curve(truth, good + defective, drop_intermediate=False)
    assert np.allclose([false_rejects[::-1], recall[::-1]], [x, y])
    theirs, _, _ = metrics.precision_recall_curve(truth, good + defective)
    assert np.allclose(precision[:-1], theirs[:-1])


def test_five_false_rejects_and_three_escapes_among_fifty_of_each():
    report = holdout([1] * 45 + [2] * 5, [1] * 3 + [2] * 47).report(1.5)
    assert (report.precision, report.recall, report.accuracy) == (47 / 52, 0.94, 0.92)


@given(st.integers(1, 400).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_are_exact(counts):
    assert Rate(*counts).interval == pytest.approx(
        tuple(binomtest(*counts).proportion_ci()), abs=1e-9
    )


def test_under_two_percent_takes_149_defects():
    assert needed_to_show(0.02) == 149
    assert Rate(0, 149).at_most() < 0.02 < Rate(0, 148).at_most()
    assert "you need 149 defects" in wording.about_proof(holdout([1], [2] * 148).report(1.5))
    assert "you need" not in wording.about_proof(holdout([1], [2] * 149).report(1.5))


def test_figures_are_projected_to_the_lines_defect_rate():
    line = holdout([1] * 45 + [2] * 5, [1] * 3 + [2] * 47).report(1.5).on_the_line(0.01)
    assert (line.escapes, line.false_rejects) == pytest.approx((6, 990))
    assert line.precision == pytest.approx(94 / (94 + 990))
    assert line.most_escapes == pytest.approx(16.55, abs=0.01)


@given(scores, scores, st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_each_goal_is_met_at_the_least_cost(good, defective, share):
    labelled = holdout(good, defective)
    reports = [labelled.report(threshold) for threshold in EVERY_THRESHOLD]

    def chosen(*goal):
        return labelled.report(labelled.suggest(Goal(*goal)))

    allowed = [r for r in reports if r.false_rejects <= share * len(good)]
    assert chosen("false_rejects", share).false_rejects <= share * len(good)
    assert chosen("false_rejects", share).escapes == min(r.escapes for r in allowed)

    allowed = [r for r in reports if r.escapes <= share * len(defective)]
    assert chosen("escapes", share).escapes <= share * len(defective)
    assert chosen("escapes", share).false_rejects == min(r.false_rejects for r in allowed)

    assert chosen("f1").f1 == pytest.approx(max(r.f1 for r in reports))

    def cost(report):
        line = report.on_the_line(0.05)
        return 30 * line.escapes + line.false_rejects

    assert cost(chosen("cost", 30, 0.05)) == pytest.approx(min(map(cost, reports)))


def test_cross_validation_shows_what_the_chosen_threshold_hides():
    random = np.random.default_rng(0)
    labelled = holdout(random.normal(1, 0.1, 40), random.normal(1.3, 0.15, 40))
    threshold = labelled.suggest(goal := Goal("escapes", 0))
    assert labelled.report(threshold).escapes == 0
    assert labelled.cross_validated(threshold, goal)[1] == Rate(1, 40)
    by_eye = labelled.cross_validated(1.0, None)[0].count
    assert abs(by_eye - labelled.report(1.0).false_rejects) <= 2
    assert holdout([1], [2]).cross_validated(1.5, None) is None


def test_the_review_zone_the_kinds_and_the_galleries():
    labelled = holdout([0.9, 1.1, 1.3, 1.7], [1.0, 1.25, 1.4, 3], kinds=("dent", "chip"))
    report = labelled.report(1.2, review=1.4)
    assert (report.false_rejects, report.good_to_review, report.defective_to_review) == (2, 1, 1)
    assert report.caught_by_kind == {"chip": Rate(2, 2), "dent": Rate(1, 2)}
    assert [s.score for s in labelled.escapes(1.2)] == [1.0]
    assert [s.score for s in labelled.false_rejects(1.2)] == [1.7, 1.3]
    assert [s.score for s in labelled.nearest_misses(1.2, 2)] == [1.25, 1.1]


def test_a_good_photo_that_cannot_be_judged_is_always_a_false_reject():
    labelled = holdout([1, 1.1], [2], unjudgeable_good=1)
    assert labelled.report(99).false_rejects == 1
    with pytest.raises(InspectorError, match="cannot be judged"):
        labelled.suggest(Goal("false_rejects", 0))


def test_undefined_figures_are_none():
    report = holdout([1], []).report(2)
    assert (report.precision, report.recall, report.auroc) == (None, None, None)


def test_gross_defects_do_not_pull_the_threshold_far_from_good_parts():
    assert 1.2 < holdout([1, 1, 1, 1.1, 1.2], [9] * 5).suggest(Goal()) < 1.4


def test_one_photo_of_a_small_holdout_does_not_decide_the_threshold():
    good, defective = [0.96, 0.98, 1, 1.05, 1.42], [3, 3.2, 3.5, 4, 5]
    assert holdout(good, defective).suggest(Goal()) == pytest.approx(1.562)
    assert holdout(good, defective, first=1.25).suggest(Goal()) == 1.25
    assert holdout(good, defective, first=1.25).suggest(Goal("false_rejects", 0)) > 1.42
    assert holdout([1.6, 1.7, 1.7, 1.8, 1.8], defective, first=1.25).suggest(Goal()) > 1.8
    assert holdout([0.8] * 5, [1.1, 1.1, 1.15, 3, 4], first=1.25).suggest(Goal()) < 1.1
    assert holdout(good * 6, defective * 6, first=1.25).suggest(Goal()) == pytest.approx(1.562)


@given(st.integers(5, 99), st.booleans(), st.sampled_from([Goal(), Goal("f1"), Goal("cost", 50)]))
def test_no_lone_misjudged_photo_moves_the_first_threshold(tenths, is_good, goal):
    good, defective = [0.9, 1, 1.1], [2, 3, 4]
    (good if is_good else defective).append(tenths / 10)
    assert holdout(good, defective, first=1.25).suggest(goal) == 1.25


@given(scores, scores, st.sampled_from([0, 0.1, 0.5]))
def test_a_limit_holds_whatever_the_validation_photos_showed(good, defective, share):
    labelled = holdout(good, defective, first=1.25)
    for kind, among in (("false_rejects", good), ("escapes", defective)):
        report = labelled.report(labelled.suggest(Goal(kind, share)))
        assert getattr(report, kind) <= share * len(among)


def test_a_rare_error_is_never_shown_as_none():
    assert [wording.percent(share) for share in (0, 1e-6, 0.99999, 1)] == [
        "0%",
        "0.1%",
        "99.9%",
        "100%",
    ]
