"""Reads the cells of a CSV file or an Excel workbook, as text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from inspector import photos
from inspector.errors import InspectorError

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 100  # of a workbook's sheets and texts
MAX_COLUMNS = 200
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
SEPARATORS = ";\t,|"
USUAL_ENCODINGS = ("ascii", "utf_8", "utf_16", "cp1252")
ENCODINGS = {  # by Python's name
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp932": "Shift-JIS",
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp949": "Windows-949",
}
ALIKE = 0.03  # of the share of odd characters, within which two encodings fit equally well
SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


@dataclass(frozen=True)
class Sheet:
    name: str  # for messages
    rows: list[list[str]]
    encodings: Sequence[str] = ()  # those that fit equally well, if there are several

    def require_readable(self, cell: str) -> None:
        if self.encodings and not cell.isascii():
            raise InspectorError(
                f"The text encoding of {self.name} could be {' or '.join(self.encodings)}, which "
                f"give different names. {SAVE_AGAIN}"
            )


def names_photo(cell: str) -> bool:
    return cell.lower().endswith(photos.SUFFIXES + photos.UNREADABLE_SUFFIXES)


def read(file: Path) -> list[Sheet]:
    if file.suffix.lower() in OTHER_WORKBOOKS:
        raise InspectorError(f"{file} is a kind of workbook that cannot be read. {SAVE_AGAIN}")
    try:
        if file.stat().st_size > MAX_MEGABYTES * 1e6:
            raise InspectorError(f"{file} is larger than the limit of {MAX_MEGABYTES} MB.")
        data = file.read_bytes()
    except OSError as error:
        raise InspectorError(f"{file} cannot be opened: {error.strerror}.") from error
    return _workbook(file, data) if file.suffix.lower() in WORKBOOKS else [_text(file, data)]


def _workbook(file: Path, data: bytes) -> list[Sheet]:
    """Its visible sheets, with the last result in the place of each formula."""
    import openpyxl  # slow to load

    sheets = []
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        size = sum(member.file_size for member in members if member.filename.endswith(".xml"))
        if size > MAX_UNPACKED_MEGABYTES * 1e6:
            raise InspectorError(f"{file} unpacks to more than {MAX_UNPACKED_MEGABYTES} MB.")
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),  # about its styles
            closing(openpyxl.load_workbook(io.BytesIO(data), True, data_only=True)) as book,
        ):
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs state a wrong size
                rows = [
                    ["" if cell is None else str(cell).strip() for cell in row[:MAX_COLUMNS]]
                    for row in sheet.iter_rows(values_only=True)
                ]
                sheets.append(Sheet(f"{file.name} (sheet {sheet.title})", rows))
    except (InspectorError, MemoryError):
        raise
    except Exception as error:  # each layer of the format has errors of its own
        raise InspectorError(f"{file} is damaged, has a password, or is no workbook.") from error
    return sheets


def _text(file: Path, data: bytes) -> Sheet:
    readings = charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS))
    if (best := readings.best()) is None:
        raise InspectorError(
            f"{file} is not text in one of the encodings {', '.join(ENCODINGS.values())}. "
            + SAVE_AGAIN
        )
    alike = [
        ENCODINGS.get(r.encoding, r.encoding) for r in readings if r.chaos < best.chaos + ALIKE
    ]
    in_doubt = len(alike) > 1 and best.encoding not in USUAL_ENCODINGS
    return Sheet(file.name, _rows(file, str(best)), alike if in_doubt else ())


def _rows(file: Path, text: str) -> list[list[str]]:
    """With the separator that sets most photo files apart from their labels."""

    def is_row(line: str, separator: str) -> bool:
        cells = line.split(separator)
        return len(cells) > 1 and any(names_photo(cell.strip('" \n')) for cell in cells)

    lines = io.StringIO(text, None).readlines()
    separator = max(SEPARATORS, key=lambda s: sum(is_row(line, s) for line in lines))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 1
    try:
        for row in reader:
            if any(is_row(line, separator) for line in lines[start : reader.line_num]):
                # The photo may also just follow a note of several lines.
                notes = (line for cell in row for line in cell.split("\n")[1:])
                if any(is_row(line, separator) for line in notes):
                    raise csv.Error
            rows.append([cell.strip() for cell in row[:MAX_COLUMNS]])
            start = reader.line_num + 1
    except csv.Error as error:  # also that of a cell which has grown too long
        raise InspectorError(
            f'A quote (") in line {start} of {file} is not closed, so the rows after it would be '
            "lost. Close it or take it out."
        ) from error
    return rows
