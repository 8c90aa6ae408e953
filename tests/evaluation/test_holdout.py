import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from inspector import InspectorError
from inspector.evaluation.holdout import Holdout, Scored

scores = st.lists(st.integers(5, 30).map(lambda n: n / 10), min_size=1, max_size=15)
EVERY_THRESHOLD = [n / 20 for n in range(70)]


def holdout(good, defective, unjudgeable_good=0):
    labelled = [("good", s, True) for s in good] + [("dent", s, True) for s in defective]
    labelled += [("good", 0.1, False)] * unjudgeable_good
    return Holdout([Scored("", "", *entry) for entry in labelled])


@given(scores, scores, st.sampled_from(EVERY_THRESHOLD))
def test_figures_agree_with_scikit_learn(good, defective, threshold):
    report = holdout(good, defective).report(threshold)
    truth = [False] * len(good) + [True] * len(defective)
    rejected = [score > threshold for score in good + defective]
    assert report.auroc == pytest.approx(metrics.roc_auc_score(truth, good + defective))
    assert report.recall == pytest.approx(metrics.recall_score(truth, rejected))
    precision = pytest.approx(metrics.precision_score(truth, rejected)) if any(rejected) else None
    assert report.precision == precision


@given(scores, scores, st.sampled_from([0, 0.1, 0.25, 0.5, 1]))
def test_each_goal_is_met_at_the_least_cost(good, defective, share):
    labelled = holdout(good, defective)
    reports = [labelled.report(threshold) for threshold in EVERY_THRESHOLD]

    chosen = labelled.report(labelled.for_false_rejects(share))
    assert chosen.false_rejects <= share * len(good)
    assert chosen.escapes == min(r.escapes for r in reports if r.false_rejects <= share * len(good))

    chosen = labelled.report(labelled.for_escapes(share))
    allowed = [r for r in reports if r.escapes <= share * len(defective)]
    assert chosen.escapes <= share * len(defective)
    assert chosen.false_rejects == min(r.false_rejects for r in allowed)


def test_a_good_photo_that_cannot_be_judged_is_always_a_false_reject():
    labelled = holdout([1, 1.1], [2], unjudgeable_good=1)
    assert labelled.report(99).false_rejects == 1
    with pytest.raises(InspectorError, match="cannot be judged"):
        labelled.for_false_rejects(0)


def test_undefined_figures_are_none():
    report = holdout([1], []).report(2)
    assert (report.precision, report.recall, report.auroc) == (None, None, None)


def test_gross_defects_do_not_pull_the_threshold_far_from_good_parts():
    assert 1.2 < holdout([1, 1, 1, 1.1, 1.2], [9] * 5).balanced() < 1.4
