"""What calamine does not tell about a sheet: its number formats and hidden columns."""

import io
import posixpath
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

import xlrd

from tripletalk.core.errors import TooLarge
from tripletalk.service.files.content import ZIP
from tripletalk.service.files.formats.number_formats import NumberFormat
from tripletalk.service.files.limits import MAX_COLUMNS, MAX_SHEET_CELLS

_GENERAL = (0, 49, "General", "GENERAL", "general", "@", "", None)
_FIRST_CUSTOM_FORMAT = 164
_WORKBOOK = "xl/workbook.xml"


@dataclass
class SheetStyle:
    """Rows and columns count from 0. Cells in the general format are not in `formats`."""

    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)
    hidden_columns: set[int] = field(default_factory=set)
    # The columns of each row whose formula should have given a number.
    formulas: dict[int, list[int]] = field(default_factory=dict)

    def set_formats(self, row: int, formats: dict[int, NumberFormat]) -> None:
        # Most rows look like the one above, and can share its memory.
        above = self.formats.get(row - 1)
        self.formats[row] = above if above == formats else formats


def styles_of(data: bytes) -> Callable[[str], SheetStyle] | None:
    """A sheet's style by its name, or None for the kinds of workbook whose styles are not read."""
    if not data.startswith(ZIP):
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
        return lambda name: _xls_style(book, name)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if _WORKBOOK not in archive.namelist():
        return None
    paths, formats = _sheet_paths(archive), _formats_by_style(archive)
    return lambda name: _SheetScan(formats).run(archive, paths[name])


def _xls_style(book: xlrd.Book, name: str) -> SheetStyle:
    sheet = book.sheet_by_name(name)
    style = SheetStyle(hidden_columns={column for column, info in sheet.colinfo_map.items() if info.hidden})
    keys = [xf.format_key for xf in book.xf_list]
    formats = [key if key < _FIRST_CUSTOM_FORMAT else book.format_map[key].format_str for key in keys]
    for row in range(sheet.nrows):
        cells = enumerate(formats[cell.xf_index] for cell in sheet.row(row))
        style.set_formats(row, {column: code for column, code in cells if code not in _GENERAL})
    return style


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: posixpath.join("/xl", link.attrib["Target"]).lstrip("/") for link in links}
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }


def _formats_by_style(archive: zipfile.ZipFile) -> dict[str, NumberFormat]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {item.attrib["numFmtId"]: item.attrib["formatCode"] for item in styles.iterfind("{*}numFmts/{*}numFmt")}
    numbers = (item.get("numFmtId", "0") for item in styles.iterfind("{*}cellXfs/{*}xf"))
    formats: list[NumberFormat] = [codes.get(number) or int(number) for number in numbers]
    return {str(index): code for index, code in enumerate(formats) if code not in _GENERAL}


class _SheetScan:
    """One quick pass over a sheet's XML. It runs before calamine, which allocates the whole used rectangle."""

    def __init__(self, formats_by_style: dict[str, NumberFormat]) -> None:
        self._formats_by_style = formats_by_style
        self._style = SheetStyle()
        self._formats: dict[int, NumberFormat] = {}
        self._row = self._column = -1
        self._height = self._width = 0
        self._is_typed = False

    def run(self, archive: zipfile.ZipFile, path: str) -> SheetStyle:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        with archive.open(path) as xml:
            parser.ParseFile(xml)
        self._end_row()
        return self._style

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "c":
            reference = attributes.get("r", "")
            self._column = _column_index(reference.rstrip("0123456789")) if reference else self._column + 1
            self._is_typed = "t" in attributes and attributes["t"] != "n"
            if number_format := self._formats_by_style.get(attributes.get("s", "0")):
                self._formats[self._column] = number_format
        elif tag in ("v", "is"):
            self._height = max(self._height, self._row + 1)
            if self._column >= self._width:
                self._width = self._column + 1
        elif tag == "row":
            self._end_row()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f" and not self._is_typed:
            self._style.formulas.setdefault(self._row, []).append(self._column)
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            last = min(int(attributes["max"]), MAX_COLUMNS)
            self._style.hidden_columns.update(range(int(attributes["min"]) - 1, last))

    def _end_row(self) -> None:
        if self._height * self._width > MAX_SHEET_CELLS:
            raise TooLarge(
                f"a sheet spans {self._height:,} rows and {self._width:,} columns, "
                f"over the limit of {MAX_SHEET_CELLS:,} cells. Is there a stray cell far from the table?"
            )
        if self._formats:
            self._style.set_formats(self._row, self._formats)
            self._formats = {}


@cache
def _column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1
