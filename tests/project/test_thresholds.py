import pytest

from inspector import Goal, InspectorError, Project, photos


def test_a_holdout_only_proposes(project, drawn):
    first = project.version().threshold
    project.add_holdout(drawn / "holdout")
    report = project.report()
    assert (report.good, report.defective, report.false_rejects, report.escapes) == (12, 10, 0, 0)
    proposal = project.propose_threshold(Goal("escapes", 0))
    assert (proposal.before, proposal.after.escapes, proposal.from_few) == (report, 0, True)
    project.train(drawn / "new/02-good.jpg")
    project.activate(2)
    project.roll_back()
    assert [change.source for change in project.threshold_log()] == ["first", "first"]
    assert project.version().threshold == first

    project.label_photos(drawn / "new" / "09-stain.jpg", "OK")
    assert (project.report().threshold, project.report().false_rejects) == (report.threshold, 1)
    project.relabel(project.photo("09-stain.jpg").id, "Stain")
    assert project.report().caught_by_kind["stain"].among == 3


def test_a_photo_passes_exactly_up_to_the_threshold_and_then_goes_to_review(project, drawn):
    def judged():
        return next(project.inspect(drawn / "new" / "09-stain.jpg"))

    score = judged().score
    project.set_threshold(score)
    assert judged().verdict == "pass"
    project.set_threshold(score * (1 - 1e-9), review=score * 1.01)
    assert (judged().verdict, bool(judged().regions), bool(judged().reason)) == (
        "review",
        True,
        True,
    )
    project.set_threshold(score / 2, review=score)
    assert judged().verdict == "defect"
    with pytest.raises(InspectorError, match="must lie above"):
        project.set_threshold(2, review=1)


def test_changes_are_logged_and_undone_one_by_one(labelled):
    start, labelled.user = labelled.version().threshold, "night shift"
    labelled.set_threshold(3, note="too strict")
    by_goal = labelled.set_threshold(Goal("false_rejects", 0.25), review=5).threshold
    change = labelled.threshold_log()[-2]
    assert (change.who, change.old, change.new, change.note) == (
        "night shift",
        start,
        3,
        "too strict",
    )
    assert change.time.startswith("20")

    assert [labelled.undo_threshold().threshold for _ in range(2)] == [3, start]
    assert [c.new for c in labelled.threshold_log()] == [start, 3, by_goal, 3, start]
    assert (labelled.version().goal, labelled.version().review_threshold) == (None, None)
    with pytest.raises(InspectorError, match="nothing to undo"):
        labelled.undo_threshold()


def test_a_locked_threshold_needs_the_pin(project, drawn):
    project.set_pin("4711")
    other, before = Project(project.folder), project.version().threshold
    for call in (lambda: other.set_threshold(9), other.undo_threshold, lambda: other.set_pin(None)):
        with pytest.raises(InspectorError, match="locked"):
            call()
    with pytest.raises(InspectorError, match="wrong"):
        other.enter_pin("4712")
    other.add_holdout(drawn / "holdout")
    assert other.version().threshold == before
    other.enter_pin("4711")
    assert other.set_threshold(9).threshold == 9


def test_no_photo_is_in_both_training_and_holdout(project, drawn, ten_photos, tmp_path):
    photos.write(tmp_path / "labelled/good/saved again.png", photos.read(ten_photos[0]))
    project.remove_photos(photo.id for photo in project.training_photos())
    (reason,) = project.add_holdout(tmp_path / "labelled").refused.values()
    assert "used in training" in reason

    project.add_holdout(drawn / "holdout")
    assert len(project.add_photos(drawn / "holdout" / "good").refused) == 12


def test_a_photo_with_two_labels_is_left_out(project, drawn, tmp_path):
    for label in ("good", "dent"):
        photos.write(tmp_path / "in" / label / "a.png", photos.read(drawn / "new/02-good.jpg"))
    assert len(project.add_holdout(tmp_path / "in").refused) == 2
    assert project.holdout_photos() == []


def test_the_four_sets_simulated_and_from_own_photos(labelled, drawn, tmp_path):
    table = {(row.condition, row.good): row for row in labelled.experiment().table()}
    assert [table[c, good].wrong.among for c in ("old", "new") for good in (True, False)] == [
        12,
        10,
        72,
        60,
    ]
    assert table["new", True].wrong.share < 0.1 > table["new", False].wrong.share
    dim, belt = table["dimmer lamp", True], table["darker belt", True]
    assert min(dim.part_residual, dim.background_residual, belt.background_residual) > 1
    assert max(belt.part_residual, table["old", True].background_residual) < 1

    for label, name in (("ok", "04-good-dim"), ("ng", "01-scratch-dim")):
        photos.write(tmp_path / "own" / label / "a.png", photos.read(drawn / "new" / f"{name}.jpg"))
    own = labelled.experiment(tmp_path / "own").table()[2:]
    assert [(r.condition, r.wrong.count, r.shifted.count) for r in own] == [("new", 0, 1)] * 2
    assert len(labelled.holdout_photos()) == 22
