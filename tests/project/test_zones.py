import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import InspectorError, photos
from inspector.demo.drawing import draw
from inspector.detection.parameters import IgnoreParameters
from inspector.detection.zones import without_small

DATE_CODE = [(245, 288), (315, 288), (315, 322), (245, 322)]


def stamped(y=312, turned=False):
    photo = draw(np.random.default_rng(7))
    cv2.putText(photo, "2419", (256, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (30, 30, 30), 2)
    matrix = cv2.getRotationMatrix2D((280, 210), 9 * turned, 1) + np.array(
        [[0, 0, 45 * turned], [0, 0, 0]]
    )
    return cv2.warpAffine(photo, matrix, (560, 420), borderMode=cv2.BORDER_REPLICATE)


def passes(project, photo):
    return project.recipe().rule.verdict(project.examine(photo)) == "pass"


def test_an_ignored_zone_follows_the_part_and_hides_nothing_else(labelled, drawn, tmp_path):
    photos.write(tmp_path / "stamped.png", stamped())
    labelled.label_photos(tmp_path / "stamped.png", "good")
    assert labelled.report().false_rejects == 1

    labelled.add_zone("ignore", labelled.training_photos()[0].id, DATE_CODE)
    assert (labelled.report().false_rejects, labelled.report().escapes) == (0, 0)
    assert passes(labelled, stamped(turned=True))
    assert not passes(labelled, stamped(y=120))
    labelled.train(drawn / "new/02-good.jpg", activate=True)
    assert passes(labelled, stamped(turned=True))

    labelled.remove_zone(1)
    assert labelled.report().false_rejects == 1


def test_small_defects_can_be_let_pass(project, drawn):
    speck = cv2.circle(draw(np.random.default_rng(7)), (280, 305), 4, (30, 30, 30), -1)
    assert not passes(project, speck)
    project.set_smallest_area(1500)
    assert passes(project, speck)
    assert next(project.inspect(drawn / "new/09-stain.jpg")).regions[0].area > 1500


def test_the_smallest_area_is_the_same_in_a_photo_of_another_size(project, drawn):
    stained = photos.read(drawn / "new/09-stain.jpg")
    speck = cv2.circle(draw(np.random.default_rng(7)), (280, 305), 4, (30, 30, 30), -1)
    project.set_smallest_area(1500)
    score = project.examine(stained).score
    for size in ((300, 225), (1120, 840)):
        assert project.examine(photos.resize(stained, size)).score == pytest.approx(score, rel=0.15)
    assert passes(project, photos.resize(speck, size))


@given(st.integers(0, 999), st.integers(1, 12))
def test_what_stays_of_a_peak_is_large_enough(seed, fewest):
    cells = np.random.default_rng(seed).random((9, 7), np.float32)
    opened = without_small(cells, fewest, IgnoreParameters())
    assert (opened <= cells).all()
    stats = cv2.connectedComponentsWithStats((cells >= opened.max()).view(np.uint8))[2]
    assert (
        stats[1:, cv2.CC_STAT_AREA].max() >= fewest
        or opened.max() == np.sort(cells, None)[::-1][2 * fewest + 31]
    )


def test_nothing_may_switch_the_inspection_off(project):
    key = project.training_photos()[0].id
    with pytest.raises(InspectorError, match="Nearly all"):
        project.add_zone("ignore", key, [(0, 0), (560, 0), (560, 420), (0, 420)])
    with pytest.raises(InspectorError, match="at most"):
        project.set_smallest_area(10**6)
    for points in ([], [(1, 1), (2, 2), (3, 3)], [(0, 0), (9, 0), (np.nan, 9)]):
        with pytest.raises(InspectorError, match="zone"):
            project.add_zone("ignore", key, points)
    assert (project.zones(), project.recipe().smallest_area) == ({}, 0)


def test_a_corrected_outline_is_learned_and_follows_the_part(project):
    key = project.training_photos()[0].id
    project.add_zone("background", key, [(400, 120), (520, 120), (520, 300), (400, 300)])
    project.add_zone("part", key, [(240, 310), (320, 310), (320, 375), (240, 375)])
    project.train(activate=True)

    def inside(x, y):
        outline = project.examine(np.roll(draw(np.random.default_rng(7)), -40, 1)).outline
        return sum(cv2.pointPolygonTest(p, (x - 40, y), False) > 0 for p in outline) % 2 == 1

    assert [inside(455, 210), inside(280, 355), inside(105, 210)] == [False, True, True]
    assert not passes(
        project, cv2.circle(draw(np.random.default_rng(7)), (280, 355), 8, (250,) * 3, -1)
    )
