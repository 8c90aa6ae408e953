import cv2
import numpy as np
import pytest

from inspector import Goal, InspectorError, Settings, photos
from inspector.demo.drawing import draw


def variant(random, defect=None):
    """The same flange with a green seal."""
    photo = draw(random, defect)
    seal = cv2.blur((photo[..., 0] > photo[..., 2] + 45.0).astype(np.float32), (3, 3))
    return cv2.blendLinear(photo[..., [1, 0, 2]].copy(), photo, seal, 1 - seal)


def test_a_small_batch_is_learned_on_top_compared_activated_and_rolled_back(
    labelled, tmp_path, contents
):
    random, first = np.random.default_rng(1), contents(labelled.folder / "versions/1")
    for number in range(3):
        photos.write(tmp_path / f"green/{number}.png", variant(random))
        photos.write(tmp_path / f"more/good/green-{number}.png", variant(random))
    photos.write(tmp_path / "more/stain/green.png", variant(random, "stain"))
    labelled.add_holdout(tmp_path / "more")
    labelled.set_threshold(goal := Goal("escapes", 0))
    labelled.set_threshold(1.4, review=2.1)

    version = labelled.train(tmp_path / "green", batch="Green seals").version
    assert (version.number, version.based_on, version.active, version.photos) == (2, 1, False, 33)
    assert (version.chosen_for, version.settings) == (goal, labelled.version(1).settings)
    assert version.threshold == labelled.holdout(2).suggest(goal)
    assert version.review_threshold == pytest.approx(1.5 * version.threshold)
    assert {photo.batch for photo in labelled.version_photos(2)} == {"train", "Green seals"}

    comparison = labelled.compare(2)
    assert (
        comparison.before.false_rejects,
        comparison.after.false_rejects,
        comparison.after.escapes,
    ) == (3, 0, 0)
    assert [c.photo.name for c in comparison.changed if c.effect == "now right"] == [
        f"green-{n}.png" for n in range(3)
    ]

    def judged():
        return next(labelled.inspect(tmp_path / "more/good"))

    assert judged().version == 1
    labelled.activate(2)
    assert (judged().version, judged().verdict) == (2, "pass")
    labelled.roll_back()
    assert (judged().version, judged().threshold) == (1, 1.4)
    assert contents(labelled.folder / "versions/1") == first


def test_batches_are_named_and_what_is_left_out_is_not_built_on(project, drawn, ten_photos):
    project.add_photos(drawn / "holdout/good")
    project.add_photos(drawn / "new/02-good.jpg", batch="good")
    project.rename_batch("good", "Monday")
    project.include_batch("train", False)
    assert [(b.name, b.photos, b.included) for b in project.batches()] == [
        ("train", 30, False),
        ("Monday", 13, True),
    ]
    with pytest.raises(InspectorError, match="already"):
        project.rename_batch("Monday", "train")
    with pytest.raises(InspectorError, match="no batch Tuesday"):
        project.include_batch("Tuesday")
    version = project.train(settings=Settings(effort=0.1)).version
    assert (version.photos, version.based_on) == (13, None)


def test_a_part_that_outgrows_the_window_is_learned_afresh(project, tmp_path):
    for number in range(3):
        photo = draw(np.random.default_rng(number + 50))
        photos.write(
            tmp_path / f"tall/{number}.png",
            cv2.rectangle(photo, (245, 10), (315, 110), (176, 171, 166), -1),
        )
    stages = []

    def stop_at_second_start(progress):
        stages.append(progress.stage)
        if progress.stage == "Reading the photos" and "Learning the scene" in stages:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.train(tmp_path / "tall", on_progress=stop_at_second_start)
    assert "Learning the part" not in stages
