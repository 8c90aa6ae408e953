import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest

from inspector import InspectorError, Project, Search, wording
from inspector.evaluation import trends
from inspector.storage.history import Figures


def test_the_history_is_searched_by_everything_on_record(project, drawn):
    list(project.inspect(drawn / "new", lot="A[1]", station="left"))
    project.set_threshold(40)
    list(
        project.inspect(
            drawn / "new/09-stain.jpg", lot="'; DROP TABLE history; --", station="right"
        )
    )
    project.review([1, 2], "good")

    def ids(**conditions):
        return [row["id"] for row in project.history(Search(**conditions))]

    today = datetime.now().date()
    assert len(ids(since=str(today - timedelta(1)), until=str(today))) == 15
    assert ids(until=str(today - timedelta(2))) == ids(version=2) == ids(lot="A") == []
    assert ids(station="right") == ids(threshold=40) == ids(lot="'; DROP*") == [15]
    assert ids(lot="A[1]", verdict="rejected") == [1, *range(8, 15)]
    assert (ids(overruled=True), len(ids(overruled=False))) == ([1], 14)
    assert project.counts(Search(station="left")) == {"pass": 6, "defect": 8}
    assert [row["id"] for row in project.recent(2, Search(verdict="pass"), before=15)] == [7, 6]
    with pytest.raises(InspectorError, match="not a time"):
        Search(since="01/02/2027")


def test_rejects_are_kept_within_a_budget_that_spares_all_other_photos(
    labelled, drawn, tmp_path, contents
):
    before = contents(labelled.folder / "photos")
    source = shutil.copytree(drawn / "new", tmp_path / "s")
    labelled.set_keeping("rejects", 1)
    results = list(labelled.inspect([source] * 3))
    shutil.rmtree(source)
    kept = [row["id"] for row in labelled.history() if row["kept"]]
    rejects = [result.id for result in results if result.verdict != "pass"]
    assert 5 < len(kept) < len(rejects)
    assert kept == rejects[-len(kept) :]
    assert (
        sum(f.stat().st_size for f in (labelled.folder / "kept").iterdir())
        == labelled.parts.history.kept_bytes()
        <= 10**6
    )
    assert labelled.reopen(kept[-1])[1].regions == results[-1].regions
    assert labelled.review(kept[-1], "chip", "holdout").added[0].name == "14-chip-dirty_belt.jpg"
    labelled.set_keeping("none", 0)
    assert not list((labelled.folder / "kept").iterdir())
    assert before.items() < contents(labelled.folder / "photos").items()


def test_another_version_lists_the_verdicts_that_change(two_versions, drawn, tmp_path):
    project = Project(shutil.copytree(two_versions.folder, tmp_path / "p"))
    project.set_threshold(40)
    list(
        project.inspect(
            [drawn / "new/09-stain.jpg", drawn / "new/02-good.jpg", tmp_path / "lost.png"]
        )
    )
    again = project.reinspect(2)
    assert [(row["id"], row["verdict"], new) for row, new, _ in again.changed] == [
        (1, "pass", "defect")
    ]
    assert (again.judged, again.without_photo, sum(project.counts().values())) == (2, 1, 3)


def test_defects_gather_on_the_part_and_a_run_of_them_is_an_alarm(project, drawn):
    list(project.inspect([drawn / "new/09-stain.jpg"] * 4))
    assert wording.about_alarms(project.alarms()) == []
    list(project.inspect(drawn / "new/13-stain-moved.jpg"))
    assert "last 5 parts" in wording.about_alarms(project.alarms())[0]
    assert all(
        0.15 < abs(x - 0.5) < 0.35 and abs(y - 0.5) < 0.2 for x, y in project.trends().places
    )


def rows(scores, threshold=1.5):
    """One part a minute."""
    times = (datetime(2027, 1, 4) + timedelta(minutes=n) for n in range(len(scores)))
    return [
        Figures(time.isoformat(), 1, "pass" if s <= threshold else "defect", s, False, None, None)
        for time, s in zip(times, scores, strict=True)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_wear_is_projected_but_noise_and_a_step_are_not(seed):
    noise, minutes = np.random.default_rng(seed).normal(1, 0.05, 600), np.arange(600)
    assert trends.wear(rows(noise + minutes / 3000), 1, 1.5).hours_left == pytest.approx(
        15, rel=0.2
    )
    assert trends.wear(rows(noise), 1, 1.5) is None
    assert trends.wear(rows(noise + 0.2 * (minutes > 200 + 15 * seed)), 1, 1.5) is None


def test_control_limits_come_from_the_first_points():
    scores = np.random.default_rng(0).normal(1, 0.05, 1000)
    scores[900::2] = 2
    found = trends.trends(rows(scores), 1)
    assert found.passing.beyond == [False] * 45 + [True] * 5
    assert found.score.high - found.score.centre == pytest.approx(3 * 0.05 / 20**0.5, rel=0.15)
    assert not any(found.shifted.beyond)
