import json
import sqlite3
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import photos
from inspector.detection.checks import CheckScore
from inspector.detection.detector import Detector
from inspector.detection.manifest import Manifest
from inspector.evaluation.ranks import SortedScores
from inspector.inspection.capture import Capture
from inspector.inspection.decision import DecisionRule
from inspector.inspection.inspector import Inspector
from inspector.reasons import Code, Reason, sentences


def test_an_inspector_needs_no_database(project, drawn, monkeypatch):
    photo = project.training_photos()[0]
    project.add_zone("ignore", photo.id, [(245, 288), (315, 288), (315, 322)])
    (expected,) = project.inspect(file := drawn / "new/09-stain.jpg")
    recipe, (folder, manifest) = project.recipe(), project.parts.versions.checked(1)

    monkeypatch.delattr(sqlite3, "connect")
    inspector = Inspector(recipe, Detector.load(folder, manifest), lambda _: photo.read(), photo.id)
    result = inspector.inspect(Capture.read(str(file)))
    assert replace(result, ms=expected.ms, id=expected.id) == expected
    assert (result.map, expected.map.shape) == (None, (420, 560))


def test_the_worst_check_gives_the_verdict(trained, drawn):
    def verdict(*values):
        scores = (CheckScore("surface", str(n), v, np.zeros(1)) for n, v in enumerate(values))
        return DecisionRule(1.2, 2).verdict(replace(finding, scores=tuple(scores)))

    finding = trained.examine(drawn / "new/02-good.jpg")
    assert [verdict(1, 1.2), verdict(1.5, 1), verdict(1, 2, 1.5)] == ["pass", "review", "defect"]


def test_a_discoloured_part_fails_the_colour_check(trained, drawn):
    photo = photos.read(drawn / "new/02-good.jpg")
    dark = np.where(photo.max(axis=2, keepdims=True) > 110, photo * 0.68, photo).astype(np.uint8)
    scores = {score.check: score.value for score in trained.examine(dark).scores}
    assert scores["colour"] > max(scores["surface"], trained.version().threshold)


@given(st.lists(st.integers(0, 20), min_size=1), st.integers(0, 20))
def test_the_holdouts_counts_follow_the_rule(scores, threshold):
    passed = sum(DecisionRule(threshold).verdict_for(score) == "pass" for score in scores)
    errors = SortedScores(np.array(scores), np.array(scores)).errors(threshold)
    assert errors == (len(scores) - passed, passed)


def test_every_code_has_a_sentence():
    codes = {code for kind in get_args(Code) for code in get_args(kind)}
    assert {key.partition(".")[0] for key in sentences.TEMPLATES} == codes


def test_a_rows_code_and_values_give_its_sentence(trained, drawn, tmp_path):
    good = photos.read(drawn / "new/02-good.jpg")
    for name, photo in (("black", 0 * good), ("cut", good[:300]), ("dim", good // 5)):
        photos.write(tmp_path / f"{name}.png", photo)
    files = [drawn / "new/09-stain.jpg", *sorted(tmp_path.glob("*.png")), tmp_path / "lost.png"]
    rows = [json.loads(json.dumps(result.row())) for result in trained.inspect(files)]
    assert [row["reason_code"] for row in rows] == [
        *("local_defect", "black", "other_shape", "too_dark", "cannot_open")
    ]
    for row in rows:
        assert str(Reason(row["reason_code"], row["reason_values"])) == row["reason"]


def test_a_version_is_run_with_its_own_parameters_and_never_with_todays(trained, drawn):
    folder, manifest = trained.parts.versions.checked(1)
    photo, stored = photos.read(drawn / "new/09-stain.jpg"), json.loads(manifest.to_json())
    stored["parameters"]["score"]["worst_cells"] = 30
    other = Detector.load(folder, Manifest.from_json(json.dumps(stored)))
    assert other.examine(photo).score < 0.9 * trained.examine(photo).score
    del stored["parameters"]["pose"]["angles"]
    with pytest.raises(ValueError, match=r"lacks pose\.angles"):
        Manifest.from_json(json.dumps(stored))
