import shutil

import numpy as np
import pytest

from inspector import InspectorError, Project, photos
from inspector.demo.drawing import draw


def inspected(project, file):
    return next(project.inspect(file)).id


def test_an_overruled_verdict_stays_on_record(project, drawn):
    project.user = "day shift"
    project.review(inspected(project, drawn / "new/09-stain.jpg"), "good")
    project.review(inspected(project, drawn / "new/10-chip.jpg"), "Chip")
    inspected(project, drawn / "new/02-good.jpg")
    assert [
        (r["verdict"], r["label"], r["overruled"], r["labelled_by"]) for r in project.history()
    ] == [
        ("defect", "good", True, "day shift"),
        ("defect", "chip", False, "day shift"),
        ("pass", None, False, None),
    ]


def test_a_second_review_takes_back_what_the_first_queued(project, drawn):
    def counts():
        return len(project.training_photos()) - 30, [p.label for p in project.holdout_photos()]

    key = inspected(project, drawn / "new/09-stain.jpg")
    project.review(key, "good", "training")
    assert counts() == (1, [])
    project.review(key, "stain", "holdout")
    assert counts() == (0, ["stain"])
    project.review(key, "stain")
    assert counts() == (0, ["stain"])
    project.review(key, "good")
    assert counts() == (0, [])
    with pytest.raises(InspectorError, match="confirmed as good"):
        project.review(key, "stain", "training")
    with pytest.raises(InspectorError, match="no inspection 99"):
        project.review([key, 99], "stain")
    assert next(project.history())["label"] == "good"


def test_a_file_that_the_camera_has_since_replaced_is_not_queued(project, drawn, tmp_path):
    key = inspected(project, shutil.copy(drawn / "new/02-good.jpg", tmp_path / "last.jpg"))
    shutil.copy(drawn / "new/09-stain.jpg", tmp_path / "last.jpg")
    (reason,) = project.review(key, "good", "training").refused.values()
    assert "changed since" in reason
    assert len(project.training_photos()) == 30


def test_queuing_again_loses_nothing_though_the_file_has_gone(project, drawn, tmp_path):
    key = inspected(project, shutil.copy(drawn / "new/02-good.jpg", tmp_path / "last.jpg"))
    project.review(key, "good", "training")
    (tmp_path / "last.jpg").unlink()
    assert not project.review(key, "good", "holdout").refused
    assert (len(project.training_photos()), project.report().good) == (30, 1)
    assert project.photo("last.jpg").read().shape == (420, 560, 3)


def test_a_review_queues_photos_while_a_training_runs(project, drawn):
    good, stain, dim = (
        inspected(project, drawn / "new" / f"{name}.jpg")
        for name in ("02-good", "09-stain", "04-good-dim")
    )
    project.review(dim, "good", "training")

    def meanwhile(*reviews):
        def on_progress(progress):
            while waiting and progress.stage == "Learning the scene":
                assert Project(project.folder).review(*waiting.pop()).added

        waiting = list(reviews)
        return on_progress

    with pytest.raises(InspectorError, match="into the holdout, as chip, while"):
        project.train(on_progress=meanwhile((dim, "chip", "holdout")))
    project.review(dim, "good", "training")
    project.train(on_progress=meanwhile((good, "good", "training"), (stain, "stain", "holdout")))
    assert (project.version(2).photos, len(project.training_photos())) == (31, 32)
    assert project.report(2).caught_by_kind["stain"].count == 1

    # It was trained on, so the holdout refuses it. It must then stay where it is.
    assert project.review(dim, "good", "holdout").refused
    assert len(project.training_photos()) == 32


def test_a_persistent_shift_is_offered_and_only_confirmed_photos_are_learned(
    project, drawn, dim_photos
):
    list(project.inspect(drawn / "new"))
    assert project.lasting_shift() is None
    list(project.inspect(dim_photos))
    shift = project.lasting_shift()
    assert (shift.cause, "darker" in shift.details) == ("lighting", True)
    assert len(project.training_photos()) == 30

    project.review([row["id"] for row in shift.rows[:8]], "good", "training", "Dim lamp")
    assert [(batch.name, batch.photos) for batch in project.batches()] == [
        ("train", 30),
        ("Dim lamp", 8),
    ]
    project.train(activate=True)
    assert project.lasting_shift() is None
    assert next(project.inspect(drawn / "new/04-good-dim.jpg")).shift == ()
    # Two lamps are no licence for a dark part under the bright one.
    photo = draw(np.random.default_rng(3))
    dark = np.where(photo.max(axis=2, keepdims=True) > 110, photo * 0.68, photo).astype(np.uint8)
    assert project.examine(dark).score > project.version().threshold


def test_the_nearest_good_photo_is_laid_over_the_given_one(trained, ten_photos):
    moved = np.roll(photos.read(ten_photos[4]), (20, -30), (0, 1))
    nearest = trained.nearest_good(moved)
    assert nearest.from_given @ (250, 230, 1) == pytest.approx((280, 210, 1), abs=7)
    assert trained.nearest_good(photos.read(ten_photos[4])).photo.name == ten_photos[4].name
