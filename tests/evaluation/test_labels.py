from pathlib import Path

import pytest

from inspector import InspectorError, UnclearLabels
from inspector.evaluation.label_table import names_in_table
from inspector.evaluation.labels import names_in_folder, understand


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def labels(folder, *names, good=None):
    touch(folder, *names)
    return list(understand(names_in_folder(folder), good, ()).values())


def test_letter_case_does_not_matter(tmp_path):
    assert labels(tmp_path, "Dent/a.png", "NG/monday/a.png", "OK/a.png") == ["dent", "ng", "good"]


def test_an_mvtec_set_gives_its_test_photos(tmp_path):
    names = "train/good/a.png", "test/good/a.png", "test/cut/a.png", "ground_truth/cut/a_mask.png"
    assert labels(tmp_path, *names) == ["cut", "good"]


@pytest.mark.parametrize("names", [("fine", "scrap"), ("0", "1"), ("good", "good old"), ("1",)])
def test_a_person_is_asked_which_folder_is_good(tmp_path, names):
    files = [f"{name}/a.png" for name in names]
    with pytest.raises(UnclearLabels) as asked:
        labels(tmp_path, *files)
    assert asked.value.labels == list(names)
    assert labels(tmp_path, good=[names[-1].upper()])[-1] == "good"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.png", "good/b.png"], "has no label"),
        (["monday/good/a.png", "monday/dent/a.png"], "lies deeper"),
    ],
)
def test_unclear_folders_are_not_guessed_at(tmp_path, names, message):
    with pytest.raises(InspectorError, match=message):
        labels(tmp_path, *names)


def table(folder, text, encoding="utf-8"):
    touch(folder, "parts/a.png", "parts/Größe.JPG", "parts/c.png", "twice/1/d.png", "twice/2/d.png")
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    names, refused = names_in_table(folder / "labels.csv", ())
    return {Path(k).name: v for k, v in understand(names, None, ()).items()}, refused


CLEAN = "file,label\nparts/a.png,good\nparts/Größe.JPG,ng\nparts/c.png,good\n"
SAVED = "Holdout, May;;\r\n;;\r\nNo;Datei;Ergebnis\r\n"
SAVED += "1;parts\\a.png;OK\r\n;;\r\n2;parts\\Größe.JPG;NG\r\n3;c.png;Good\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.partition("\n")[2].replace(",", ", "), "utf-8"),
        (CLEAN.replace("parts/", "D:\\Photos\\PARTS\\"), "utf-8"),
        (CLEAN.replace("parts/", "\\\\server\\share\\parts\\"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (SAVED, "utf-8-sig"),
        (SAVED, "cp1252"),
        ("result,defect type,photo\nOK,none,a.png\nbad,ng,größe.jpg\nOK,,c.png", "utf-8"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, text, encoding):
    assert table(tmp_path, text, encoding) == (
        {"a.png": "good", "Größe.JPG": "ng", "c.png": "good"},
        {},
    )


def test_rows_that_give_no_one_photo_are_listed(tmp_path):
    found, refused = table(
        tmp_path, "a.png,ok\nlost.png,ok\nd.png,ng\nc.png,\nGröße.JPG,ok\nGröße.JPG,ng"
    )
    assert found == {"a.png": "good"}
    assert list(refused)[:2] == ["Row 2 of labels.csv (lost.png)", "Row 3 of labels.csv (d.png)"]
    for reason, word in zip(
        refused.values(), ("No photo", "Several", "no label", "different"), strict=True
    ):
        assert word in reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column of photo"),
        ("x,y\n1,2", "no column of photo"),
        ("a.png,ok,ok", "which column"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, text, message):
    with pytest.raises(InspectorError, match=message):
        table(tmp_path, text)
