"""Products that are unlike the demo's, each trained with the same defaults but for the effort."""

import cv2
import numpy as np

from inspector import Project, Settings, photos
from inspector.demo.drawing import draw


def train(folder, pictures):
    for number, picture in enumerate(pictures):
        photos.write(folder / "good" / f"{number}.png", picture)
    project = Project.create(folder / "project")
    project.train(folder / "good", Settings(effort=0.4))
    return project


def judge(project, picture):
    photos.write(file := project.folder.parent / "new.png", picture)
    return next(project.inspect(file))


def cloth(random):
    """A long grey strip with no background, from a camera that stores 12 bits in 16."""
    y, x = np.indices((100, 1200)) + random.uniform(0, 50, (2, 1, 1))
    return (2000 + 400 * np.sin(x / 2) * np.sin(y / 2) + random.normal(0, 90, x.shape)).astype(
        np.uint16
    )


def test_a_surface_is_inspected_into_its_corners_and_cannot_vouch_for_the_light(tmp_path):
    random = np.random.default_rng(0)
    project = train(tmp_path, [cloth(random) for _ in range(16)])
    assert not project.version().has_background

    good = judge(project, cloth(random))
    assert (good.verdict, good.background_residual) == ("pass", None)
    torn = judge(project, cv2.circle(cloth(random), (1191, 91), 8, 300, -1))
    assert torn.verdict == "defect"
    assert torn.regions[0].x > 1100
    dark = judge(project, (cloth(random) * 0.6).astype(np.uint16))
    assert dark.verdict == "recapture"
    assert "whether the light or the part" in dark.reason


def tumbled(random, defect=None):
    square = cv2.copyMakeBorder(draw(random, defect), 70, 70, 0, 0, cv2.BORDER_REPLICATE)
    turn = cv2.getRotationMatrix2D((280, 280), random.uniform(0, 360), 1)
    return cv2.warpAffine(square, turn, (560, 560), borderMode=cv2.BORDER_REPLICATE)


def tray(random, defect=None, empty=False):
    """Two loose parts, of which the first may be defective or missing."""
    first = tumbled(random, defect)
    if empty:
        first[:] = np.median(first[:40], axis=(0, 1))
    return np.hstack([first, tumbled(random)])


def test_loose_parts_are_counted_and_inspected_one_by_one(tmp_path):
    random = np.random.default_rng(0)
    project = train(tmp_path, [tray(random) for _ in range(24)])
    assert sum(judge(project, tray(random)).verdict == "pass" for _ in range(6)) >= 5
    stained = judge(project, tray(random, "stain"))
    assert (stained.verdict, len(stained.finding.heatmap.to_photo)) == ("defect", 2)
    assert stained.regions[0].x < 560
    assert judge(project, tray(random, empty=True)).verdict != "pass"


def test_parts_may_lie_at_any_angle_and_a_defect_among_the_good_is_pointed_out(tmp_path):
    random = np.random.default_rng(0)
    project = train(tmp_path, [tumbled(random, "stain"), *(tumbled(random) for _ in range(32))])

    good = [judge(project, tumbled(random)) for _ in range(10)]
    assert sum(result.verdict == "pass" and not result.shift for result in good) >= 9
    assert {judge(project, tumbled(random, kind)).verdict for kind in ("chip", "stain")} == {
        "defect"
    }
    odd = [p.name for p in project.training_photos() if p.id in project.version().odd_photos]
    assert odd == ["0.png"]
