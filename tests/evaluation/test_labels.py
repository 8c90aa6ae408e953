from pathlib import Path

import openpyxl
import pytest

from inspector import InspectorError, UnclearLabels, UnclearLabelSource
from inspector.evaluation.label_folders import good_photos, names_in_folder
from inspector.evaluation.label_table import names_in_table
from inspector.evaluation.labels import KnownLabels, resolve_labels

NEW = KnownLabels()


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def labels(folder, *names, good=None, level=None, known=NEW):
    touch(folder, *names)
    named = names_in_folder(folder, known.with_good(good or ()), level)
    return list(resolve_labels(named, good, known).labels.values())


def test_letter_case_and_dots_do_not_matter(tmp_path):
    names = "Dent/a.png", "NG/monday/a.png", "O.K./a.png", "OK/a.png", "not_ok/a.png"
    assert labels(tmp_path, *names) == ["dent", "ng", "good", "good", "not_ok"]


def test_an_mvtec_set_gives_its_test_photos(tmp_path):
    names = "train/good/a.png", "test/good/a.png", "test/cut/a.png", "ground_truth/cut/a_mask.png"
    assert labels(tmp_path, *names) == ["cut", "good"]


@pytest.mark.parametrize(
    "names",
    [
        *(("fine", "scrap"), ("0", "1"), ("good", "good old"), ("1",), ("1", "ok")),
        *(("良品",), ("i.o.",), ("gut",), ("accepted",), ("hyvä",), ("ng", "ok", "良品")),
    ],
)
def test_a_person_is_asked_which_folder_is_good(tmp_path, names):
    files = [f"{name}/a.png" for name in names]
    with pytest.raises(UnclearLabels) as asked:
        labels(tmp_path, *files)
    assert asked.value.labels == list(names)
    assert labels(tmp_path, good=[names[-1].upper()])[-1] == "good"


def test_a_lone_folder_is_a_defect_once_its_kind_is_known(tmp_path):
    assert labels(tmp_path, "Dent/a.png", good=[]) == ["dent"]
    assert labels(tmp_path, known=KnownLabels(defects=frozenset({"dent"}))) == ["dent"]


def test_a_good_name_that_was_once_taken_for_a_defect_is_asked_about(tmp_path):
    with pytest.raises(UnclearLabels):
        labels(tmp_path, "i.O./a.png", known=KnownLabels(defects=frozenset({"io"})))


def test_a_photo_outside_the_labelled_folders_is_not_guessed_at(tmp_path):
    with pytest.raises(InspectorError, match="has no label"):
        labels(tmp_path, "a.png", "good/b.png")


@pytest.mark.parametrize(
    ("folders", "good", "expected"),
    [
        (["monday/dent", "monday/good"], None, ["dent", "good"]),
        (["2026-03-04/i.O.", "2026-03-04/n.i.O."], ["i.O."], ["good", "n.i.o."]),
        (["Maanantai/hyvä", "Maanantai/viallinen"], ["hyvä"], ["good", "viallinen"]),
        (["OK/NG"], None, ["ng"]),
        (["NG/OK"], None, ["good"]),
        (["OK", "OK/dent", "dent"], None, ["good", "dent", "dent"]),
    ],
)
def test_a_person_is_asked_which_level_of_folders_holds_the_labels(
    tmp_path, folders, good, expected
):
    with pytest.raises(UnclearLabelSource) as asked:
        labels(tmp_path, *(f"{folder}/a.png" for folder in folders))
    assert all(name in str(asked.value) for folder in folders for name in folder.split("/"))
    assert labels(tmp_path, good=good, level="2") == expected


@pytest.mark.parametrize(
    ("folders", "good"),
    [
        (["normal", "anomaly"], "normal"),
        (["line 1/i.O.", "line 1/n.i.O."], "i.O."),
        (["good", "scratch"], "good"),
        (["monday", "monday/rejects"], None),
        (["train/good", "test/cut", "test/good", "ground_truth/cut"], "good"),
    ],
)
def test_folders_of_defective_parts_do_not_go_into_training(tmp_path, folders, good):
    touch(tmp_path, *(f"{folder}/a.png" for folder in folders))
    files = list(tmp_path.rglob("*.png"))
    for sources in ([tmp_path], list(tmp_path.iterdir()), files):
        with pytest.raises(UnclearLabels, match="only good parts"):
            good_photos(map(str, sources), None, NEW)
    paths, left_out = good_photos([str(tmp_path)], [good] if good else [], NEW)
    assert {Path(path).parent.name for path in paths} == {Path(folders[0]).name}
    assert len(paths) + sum(left_out.values()) == len(files)


@pytest.mark.parametrize("folders", [["monday", "tuesday"], ["good/1", "good/2", "good 2"]])
def test_other_subfolders_go_into_training_without_a_question(tmp_path, folders):
    touch(tmp_path, *(f"{folder}/a.png" for folder in folders))
    paths, left_out = good_photos([str(tmp_path)], None, NEW)
    assert (len(paths), left_out) == (len(folders), {})


def read(file, good=None, column=None):
    touch(file.parent, "parts/a.png", "parts/Größe.JPG", "parts/c.png", "1/d.png", "2/d.png")
    found = resolve_labels(names_in_table(file, NEW.with_good(good or ()), column), good, NEW)
    return {Path(path).name: label for path, label in found.labels.items()}, found.refused


def table(folder, text, encoding="utf-8", **answers):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return read(folder / "labels.csv", **answers)


CLEAN = "file,label\nparts/a.png,good\nparts/Größe.JPG,ng\nparts/c.png,good\n"
SAVED = "Holdout, May;;\r\n;;\r\nNo;Datei;Ergebnis\r\n"
SAVED += "1;parts\\a.png;OK\r\n;;\r\n2;parts\\Größe.JPG;NG\r\n3;c.png;Good\r\n"
EXPECTED = {"a.png": "good", "Größe.JPG": "ng", "c.png": "good"}, {}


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
        ("photo,result,type\na.png,OK,normal\ngröße.jpg,NG,normal\nc.png,OK,", "utf-8"),
        (
            "photo,lamp,result,by\na.png,normal,OK,A\ngröße.jpg,normal,NG,B\nc.png,normal,OK,",
            "utf-8",
        ),
        ('note,photo,label\n"two\nlines",a.png,ok\n3" pipe,größe.jpg,ng\n,c.png,ok', "utf-8"),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, text, encoding):
    assert table(tmp_path, text, encoding) == EXPECTED


def test_a_workbook_with_numbers_a_remark_sheet_and_a_hidden_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Checked in May"])
    sheet, hidden = book.create_sheet("Parts"), book.create_sheet("Old")
    for row in ([], ["file", "result"], ["a.png", 0], ["Größe.JPG", 1.0], ["c.png", "0"]):
        sheet.append(row)
    sheet.cell(900, 16_000, "stray")
    hidden.append(["a.png", 1])
    hidden.sheet_state = "hidden"
    book.save(file := tmp_path / "labels.xlsx")
    assert read(file, ["0"]) == ({"a.png": "good", "Größe.JPG": "1", "c.png": "good"}, {})
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(InspectorError, match="damaged"):
        read(file)


@pytest.mark.parametrize("kind", ["表面划伤", "顧寒表ゥエゥコ", "ÀéîõüÿŒ", "брак"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, kind):
    found, _ = table(tmp_path, f"file,label\na.png,OK\nc.png,{kind}\n")
    assert found == {"a.png": "good", "c.png": kind.lower()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("ファイル,判定\na.png,良品\nc.png,不良品\n", "cp932"),
        ("文件,结果\na.png,合格\nc.png,不合格\n", "gbk"),
        ("file,label\na.png,OK\nc.png,划痕\n", "gbk"),
        ("file,label\na.png,OK\nc.png,キズ\n", "cp932"),
        ("файл,результат\na.png,годен\nc.png,брак\n", "cp1251"),
    ],
)
def test_an_unclear_encoding_is_named_as_the_cause(tmp_path, text, encoding):
    with pytest.raises(InspectorError, match=r"encoding.*CSV UTF-8"):
        table(tmp_path, text, encoding)


def test_an_unclear_encoding_does_not_matter_outside_names_and_labels(tmp_path):
    text = "file,label,size\na.png,OK,20°\nc.png,NG,5µm\n"
    assert table(tmp_path, text, "cp1252")[0] == {"a.png": "good", "c.png": "ng"}


@pytest.mark.parametrize(
    ("text", "columns", "good", "defect"),
    [
        ("file,exposure,result\na.png,normal,0\nc.png,normal,1", ("exposure", "result"), "0", "1"),
        ("Datei;Kamera;Befund\na.png;OK;gut\nc.png;OK;Riss", ("Kamera", "Befund"), "gut", "riss"),
        ("Kuva;Kamera;Tulos\na.png;OK;hyvä\nc.png;OK;vika", ("Kamera", "Tulos"), "hyvä", "vika"),
        ("Kuva;Kamera;Tulos\na.png;NG;hyvä\nc.png;OK;vika", ("Kamera", "Tulos"), "hyvä", "vika"),
        ("file,status,by eye\na.png,OK,A\nc.png,OK,dent", ("status", "by eye"), "A", "dent"),
        ("file,verdict,truth\na.png,NG,OK\nc.png,OK,NG", ("verdict", "truth"), "OK", "ng"),
        ("a.png,ok,ok\nc.png,ok,dent\nd.png,ng,", ("2", "3"), "ok", "dent"),
    ],
)
def test_a_person_is_asked_which_column_holds_the_labels(tmp_path, text, columns, good, defect):
    with pytest.raises(UnclearLabelSource) as asked:
        table(tmp_path, text)
    assert tuple(asked.value.choices) == columns
    found, _ = table(tmp_path, text, column=columns[1], good=[good])
    assert found == {"a.png": "good", "c.png": defect}


def test_rows_that_give_no_one_photo_are_listed(tmp_path):
    found, refused = table(
        tmp_path, "a.png,ok\nlost.png,ok\nd.png,ng\nc.png,n/a\nGröße.JPG,ok\nGröße.JPG,ng"
    )
    assert found == {"a.png": "good"}
    assert list(refused)[:2] == ["Row 2 of labels.csv (lost.png)", "Row 3 of labels.csv (d.png)"]
    for reason, word in zip(
        refused.values(), ("No photo", "Several", "no label", "different"), strict=True
    ):
        assert word in reason


def test_no_other_column_stands_in_for_an_empty_one(tmp_path):
    found, refused = table(tmp_path, "file,camera,label\na.png,OK,\nc.png,OK,")
    assert (found, set(refused.values())) == ({}, {"It has no label."})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column of photo"),
        ("x,y\n1,2", "no column of photo"),
        ("a.png\nc.png", "no column of labels"),
        ("a.png,ok,ok", "which column"),
        ("master,photo,label\na.png,c.png,ng", "both name photos"),
        ('file,label,note\na.png,ok,"worn\nc.png,ng,\n', "line 2 .* not closed"),
        ('file,label,note\na.png,ok,"worn\nc.png,ng,3"\nd.png,ng,', "line 2 .* not closed"),
        ('file,label,"note\na.png,ok,', "line 1 .* not closed"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, text, message):
    with pytest.raises(InspectorError, match=message):
        table(tmp_path, text)
