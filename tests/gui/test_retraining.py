from PySide6.QtCore import Qt

from inspector import Goal
from inspector.gui.widgets import dialogs


def test_a_batch_is_trained_compared_activated_and_rolled_back(
    user, labelled, drawn, tmp_path, monkeypatch
):
    labelled.set_threshold(Goal("false_rejects", 0))  # the goal carries to the next version
    labelled.set_threshold(0.5)
    user.drop(
        train := user.open(labelled, "train"),
        drawn / "new/02-good.jpg",
        drawn / "new/03-good-moved.jpg",
    )
    for state, count in ((Qt.CheckState.Unchecked, 30), (Qt.CheckState.Checked, 32)):
        train.batches.topLevelItem(1).setCheckState(0, state)
        user.rest()
        assert train.count.text() == f"{count} good photos"
    train.batches.topLevelItem(1).setText(0, "Tuesday")
    user.rest()
    assert labelled.batches()[1].name == "Tuesday"

    user.click(train.train)
    assert "starting from version 1" in train.summary.text()
    user.click(train.compare)
    page = user.window.pages.current
    assert page.figures.rows[2] == ("False rejects", "12 of 12", "0 of 12")
    assert len(page.changed_photos.tiles) == 12
    assert [bool(view.defects.polygons) for view in page.views] == [True, False]

    monkeypatch.setattr(dialogs, "ask_file", lambda _, __, name: str(tmp_path / name))
    user.click(page.report)
    assert "Tuesday" in (tmp_path / "validation-2.html").read_text(encoding="utf-8")
    user.click(page.activate)
    assert labelled.version().number == 2
    user.click(page.roll_back)
    assert user.window.pages.status.text() == "Version 1"


def test_a_zone_is_drawn_followed_and_removed(user, project):
    page = user.open(project, "zones")
    user.click(page.draw["ignore"])
    user.drag(page.view.canvas, page.view.box, (245, 288), (315, 322))
    user.click(page.save)
    (zone,) = project.zones().values()
    assert abs(zone.points[0][0] - 245) + abs(zone.points[2][1] - 322) < 3
    (before,) = page.drawn["ignore"].polygons
    page.photos.choose(1)
    user.rest()
    (after,) = page.drawn["ignore"].polygons
    assert 0 < abs(after - before).max() < 15

    user.type(page.area, "400")
    user.click(page.set_area)
    page.list.setCurrentRow(0)
    user.click(page.remove)
    assert (project.zones(), project.recipe().smallest_area) == ({}, 400)
