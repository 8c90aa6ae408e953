from PySide6.QtCore import Qt


def test_models_are_compared_and_a_reconstruction_shows_beside_the_photo(user, labelled, drawn):
    page = user.open(labelled, "models")
    page.form.items["denoising"].setCheckState(Qt.CheckState.Unchecked)
    assert not page.form.fields["activation"].isVisible()
    user.type(page.form.fields["code"], "90000")
    user.click(page.compare)
    assert "simply copy" in page.bar.message.text()
    user.type(page.form.fields["code"], "12")
    user.click(page.compare)
    assert sorted(row[:2] for row in page.ranking.rows[1:]) == [("pca", "2"), ("standard", "1")]
    assert labelled.version(2).settings["code"] == 12

    page.tabs.setCurrentIndex(1)
    user.click(page.try_lengths)
    errors = page.lengths.curves[0].getData()[1]
    assert (len(errors), errors[0] > errors[-1], bool(page.lengths.examples.picture)) == (
        8,
        True,
        True,
    )

    user.click(user.turn_to("versions").activate)
    user.drop(inspect := user.turn_to("inspect"), drawn / "new/09-stain.jpg")
    assert inspect.viewer.beside_name.text() == "Reconstruction"
    assert inspect.viewer.beside.picture.size == (560, 420)


def test_a_point_of_the_code_map_shows_its_photo_and_neighbours(user, labelled):
    labelled.relabel(labelled.photo("chip-1.jpg").id, "<i>chip")
    page = user.open(labelled, "models")
    page.tabs.setCurrentIndex(2)
    user.click(page.survey)
    shown = page.map
    assert "<i>chip" in [text.item.toPlainText() for _, text in shown.legend.items]
    user.click_dot(shown.plot, *(values[0] for values in shown.dots["stain"].getData()))
    assert shown.caption.text().startswith("stain-")
    assert shown.view.picture
    assert shown.photos.tiles[0].caption == "stain"
    assert "Agreement" in shown.summary.text()
    shown.colouring.setCurrentText("verdict")
    assert {name: len(dots.points()) for name, dots in shown.dots.items()} == {
        "pass": 42,
        "defect": 10,
    }
