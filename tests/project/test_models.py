import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from inspector import InspectorError, Settings, photos
from inspector.demo import SETTINGS
from inspector.demo.drawing import draw
from inspector.evaluation.codes import CodeBook, EncodedPhoto, purity


def test_models_are_ranked_and_share_the_one_inspection_path(labelled, drawn):
    ranked = labelled.compare_models(
        [SETTINGS, SETTINGS.changed("pca"), SETTINGS.changed("pca", polar=True)]
    )
    assert sorted(entry.version.number for entry in ranked) == [1, 2, 3]
    assert [entry.auroc for entry in ranked] == sorted(
        (entry.auroc for entry in ranked), reverse=True
    )
    assert min(entry.auroc for entry in ranked) > 0.95
    assert (labelled.version().number, labelled.settings()) == (1, SETTINGS)

    for number in (2, 3):
        labelled.activate(number)
        stained = next(labelled.inspect(drawn / "new/13-stain-moved.jpg"))
        assert (stained.verdict, stained.shift[0]) == ("defect", "position")
        worst, photo = stained.regions[0], stained.photo()
        spot = np.s_[worst.y : worst.y + worst.height, worst.x : worst.x + worst.width]
        apart = cv2.absdiff(labelled.parts.models.reconstruction(photo), photo).mean(axis=2)
        assert apart[spot].max() > 50 > 12 > np.median(apart[150:300, 200:380])
    assert labelled.parts.models.reconstruction(photo, 1) is None


@pytest.mark.parametrize("model", ["denoising", "sparse", "contractive", "variational", "stacked"])
def test_each_model_becomes_a_version_that_finds_a_stain(brief, drawn, model):
    options = (
        {"tied": True, "batch_norm": True, "error": "ssim", "activation": "prelu"}
        if model == "stacked"
        else {}
    )
    number = brief.train(settings=Settings(model, effort=0.1, options=options)).version.number
    good, stained = (
        brief.examine(drawn / "new" / name, number) for name in ("02-good.jpg", "09-stain.jpg")
    )
    assert stained.score > 1.3 * good.score


def test_the_command_line_trains_tries_lengths_and_shows_reconstructions(
    command, labelled, drawn, tmp_path
):
    done = command("train", labelled.folder, "--model", "pixel", "--code", 60_000)
    assert (done.returncode, "simply copy" in done.stderr) == (1, True)
    assert (
        command("train", labelled.folder, "--model", "pca", "--code", 8, "--activate").returncode
        == 0
    )
    assert labelled.version().settings["code"] == 8
    command(
        "inspect", labelled.folder, drawn / "new/09-stain.jpg", "--reconstructions", tmp_path / "r"
    )
    assert photos.read(next((tmp_path / "r").iterdir())).shape == (420, 1120, 3)

    done = command(
        "lengths", labelled.folder, 1, 4, 16, "--json", "--examples", tmp_path / "sheet.png"
    )
    points = [json.loads(line) for line in done.stdout.splitlines()]
    assert points[0]["error"] > points[1]["error"] > points[2]["error"]
    assert 0 < points[0]["kept_variance"] < points[2]["kept_variance"] < 1
    assert points[2]["auroc"] > 0.9
    assert (tmp_path / "sheet.png").is_file()
    assert "pca" in command("models", labelled.folder, "pca").stdout


def test_a_new_kind_of_defect_shows_as_a_group_and_known_kinds_are_suggested(
    command, project, tmp_path
):
    random = np.random.default_rng(0)
    for kind, folder in (("stain", "labelled"), ("chip", "labelled"), ("cut_seal", "new")):
        for number in range(7):
            photos.write(
                tmp_path / (folder if number else "new") / kind / f"{kind}-{number}.png",
                draw(random, kind),
            )
    project.add_holdout(tmp_path / "labelled", good=[])
    list(project.inspect([tmp_path / "new", tmp_path / "labelled"]))

    book = project.codes()
    assert (len(book.photos), book.map.shape) == (30 + 21, (51, 2))
    groups = book.groups(3)
    assert [len({photo.name[:4] for photo in members}) for members in groups.members] == [1, 1, 1]
    assert groups.purity == 1
    chip = next(photo for photo in book.photos if photo.name == "chip-0.png")
    assert {photo.label for photo in book.nearest(chip.code, 3)} == {"chip"}
    assert book.head().suggest(chip.code)[0] == "chip"
    done = command("codes", project.folder, "--kinds", tmp_path / "new/stain", "--json")
    assert (json.loads(done.stdout)["kind"], "raw pixels" in done.stderr) == ("stain", True)


def test_a_head_that_knows_nothing_suggests_nothing():
    random = np.random.default_rng(0)
    coded = [
        EncodedPhoto("", "", "ab"[n % 2], "defect", random.random(8), random.random(8), None)
        for n in range(30)
    ]
    head = CodeBook(1, coded).head()
    assert (head.chance, head.beats_chance, head.suggest(coded[0].code)) == (0.5, False, None)
    with pytest.raises(InspectorError, match="two kinds"):
        CodeBook(1, [replace(photo, label="a") for photo in coded]).head()


def test_purity_counts_only_labelled_photos():
    assert purity([0, 0, 0, 1, 1, 1], ["a", "a", "b", "b", None, None]) == 0.75
    assert purity([0, 1], [None, None]) is None
