"""Reads the cells of a CSV file or an Excel workbook, as text."""

import csv
import io
import math
import warnings
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from inspector.photos import has_photo_suffix
from inspector.support.errors import InspectorError

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 100  # of a workbook's sheets and texts
MAX_COLUMNS = 200
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
SEPARATORS = ";\t,|"
ENCODINGS = ("utf_8", "utf_16", "cp1252")  # the first that fits is read
OTHER_ENCODINGS = ("cp932", "gb18030")  # a short table cannot show which of these it is
MOST_ODD = 0.2  # the share of odd characters in real text
SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


@dataclass(frozen=True)
class Sheet:
    name: str  # for messages
    rows: list[list[str]]
    garbled: bool = False  # its letters beyond ASCII may have been read in the wrong encoding

    def require_readable(self, text: str) -> None:
        if self.garbled and not text.isascii():
            raise _other_encoding(self.name)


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
    """Read a workbook's visible sheets. Each formula gives its last saved result."""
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
    # Any bytes that are valid UTF-8 count as that, however odd their text looks.
    tried = [*ENCODINGS, *OTHER_ENCODINGS]
    readings = charset_normalizer.from_bytes(data, cp_isolation=tried, threshold=math.inf)
    for encoding in ENCODINGS:
        for reading in (r for r in readings if encoding in r.could_be_from_charset):
            doubtful = reading is not readings.best() or reading.chaos > MOST_ODD
            return Sheet(file.name, _rows(file, str(reading)), encoding == "cp1252" and doubtful)
    raise _other_encoding(file.name)


def _other_encoding(name: str) -> InspectorError:
    return InspectorError(
        f"The text of {name} seems to have an encoding that cannot be read safely, such as "
        f"Shift-JIS or GBK. {SAVE_AGAIN}"
    )


def _rows(file: Path, text: str) -> list[list[str]]:
    """Split CSV text into rows, at the separator that best parts photo names from their labels."""

    def is_row(line: str, separator: str) -> bool:
        cells = line.split(separator)
        return len(cells) > 1 and any(has_photo_suffix(cell.strip('" \n')) for cell in cells)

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
