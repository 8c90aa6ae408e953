import csv
import shutil
from html.parser import HTMLParser

import pytest

from inspector import Goal, InspectorError, photos

MARKUP = "<b onload=x>&amp;"


class Parsed(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href", "onload")]

    def handle_data(self, data):
        self.text += data


def test_a_batch_as_a_table_as_heatmaps_and_as_one_page(project, drawn, tmp_path):
    twin = shutil.copy(drawn / "new/10-chip.jpg", tmp_path / "09-stain.jpg")
    results = list(project.inspect([drawn / "new", twin, tmp_path / f"{MARKUP}.png"]))
    project.save_table(results, tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == [r.verdict for r in results]

    project.save_heatmaps(results, tmp_path / "heat")
    files = sorted((tmp_path / "heat").iterdir())
    assert len(files) == 15
    assert photos.read(files[0]).shape == (420, 560, 3)

    project.save_report(results, tmp_path / "batch.html")
    page = Parsed(tmp_path / "batch.html")
    assert [source[:23] for source in page.sources] == ["data:image/jpeg;base64,"] * 9
    assert MARKUP in page.text
    assert "37.5%Yield" in page.text
    with pytest.raises(InspectorError, match="cannot be written"):
        project.save_report(results, tmp_path)


def test_a_validation_says_whether_its_photos_chose_the_threshold(labelled, tmp_path):
    labelled.set_threshold(Goal())
    labelled.save_validation(file := tmp_path / "validation.html")
    assert "chosen on the holdout, so these error rates look too good" in Parsed(file).text
    labelled.undo_threshold(MARKUP)
    labelled.save_validation(file)
    assert "had no say" in Parsed(file).text

    labelled.set_threshold(99)
    labelled.save_validation(file)
    page = Parsed(file)
    assert "10 of 10: 100% (95% interval 69.2% to 100%)" in page.text
    assert MARKUP in page.text
    assert [source[:5] for source in page.sources] == ["data:"] * 10
    assert not page.tags & {"script", "link", "b"}
