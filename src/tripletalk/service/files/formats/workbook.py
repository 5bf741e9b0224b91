"""Excel and OpenDocument workbooks, read as a spreadsheet shows them."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import xlrd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.cells import read_cell
from tripletalk.service.files.content import ZIP
from tripletalk.service.files.formats.number_formats import shown
from tripletalk.service.files.formats.sheet_styles import SheetStyle, styles_of
from tripletalk.service.files.limits import check_size
from tripletalk.service.files.reading import Reading, listed
from tripletalk.service.files.tables.table import Row, Table

_DAMAGED = (
    CalamineError,
    xlrd.XLRDError,
    xlrd.compdoc.CompDocError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    ExpatError,
    LookupError,
    ValueError,
    OSError,
)


def read_workbook(data: bytes, wanted: list[str], reading: Reading) -> Iterator[Table]:
    try:
        if data.startswith(ZIP):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            check_size(sum(part.file_size for part in parts), "the unpacked workbook")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        style_of = styles_of(data)
        if style_of is None:
            reading.note("In this kind of workbook, 15% reads as 0.15 and $5.00 as 5. Save it as .xlsx to keep them.")
        for name in _sheet_names(workbook, wanted, reading):
            style = style_of(name) if style_of else SheetStyle()
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=style_of is not None)
            merges = sheet.merged_cell_ranges if style_of else []
            rows = _rows(sheet, style, merges, reading)
            yield Table(name, rows, hidden_columns=frozenset(style.hidden_columns), is_sheet=True)
    except PasswordError as error:
        raise InvalidInput("the workbook has a password. Save a copy without one.") from error
    except _DAMAGED as error:
        raise InvalidInput(f"this is not a workbook, or it is damaged or cut short ({error}).") from error


def _sheet_names(workbook: CalamineWorkbook, wanted: list[str], reading: Reading) -> list[str]:
    names = workbook.sheet_names
    if wanted and "*" not in wanted:
        by_lower_case = {name.lower(): name for name in names}
        if missing := [name for name in wanted if name.lower() not in by_lower_case]:
            raise InvalidInput(f"there is no sheet “{missing[0]}”. Choose with --sheet among: {listed(names, 20)}.")
        return list(dict.fromkeys(by_lower_case[name.lower()] for name in wanted))
    hidden = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible]
    if hidden:
        reading.note(f"Skipped hidden sheets: {listed(hidden)}. To read one, name it with --sheet.")
    return [name for name in names if name not in hidden]


def _rows(
    sheet: CalamineSheet,
    style: SheetStyle,
    merges: list[tuple[tuple[int, int], tuple[int, int]]],
    reading: Reading,
) -> Iterator[Row]:
    if sheet.start is None:
        return
    # A cell merged downwards holds for each of its rows.
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        merged_down.setdefault(top, []).append((left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    errors: list[int] = []
    uncalculated: list[int] = []
    margin = [""] * sheet.start[1]
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        formats = style.formats.get(index, {})
        cells = margin.copy()
        for value in values:
            if isinstance(value, str):
                cells.append(read_cell(value))
            elif isinstance(value, CellError):
                errors.append(index + 1)
                cells.append("")
            else:
                cells.append(shown(value, formats.get(len(cells))))
        if not all(any(cells[column : column + 1]) for column in style.formulas.get(index, ())):
            uncalculated.append(index + 1)
        for column, (text, bottom) in carried.items():
            if index <= bottom:
                cells[column] = text
        for column, bottom in merged_down.get(index, ()):
            if column < len(cells):
                carried[column] = (cells[column], bottom)
        if any(cells):
            yield index + 1, cells
    if errors:
        reading.note(f"“{sheet.name}”: skipped cells with an error such as #N/A, in rows {listed(errors)}.")
    if uncalculated:
        where = listed(uncalculated)
        reading.note(f"“{sheet.name}”: skipped formulas with no result, in rows {where}. Open and save it in Excel.")
