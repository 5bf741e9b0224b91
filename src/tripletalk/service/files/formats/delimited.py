"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.cells import read_cell
from tripletalk.service.files.content import Text
from tripletalk.service.files.tables.headings import is_known_heading
from tripletalk.service.files.tables.table import Row, Table

_SEPARATORS = "\t;,|，"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*[\r\n]', re.IGNORECASE)
_END_OF_FILE = "\x1a"
_OPEN_QUOTE = 'opens a quotation mark that does not close at the end of its cell. Inside a cell, write " as "".'


def read_delimited(text: Text) -> Table:
    stream = text.open()
    if hint := _EXCEL_HINT.match(text.start):
        stream.readline()
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda candidate: _fit(text.start, candidate))
    return Table("", _rows(stream, separator))


def _fit(sample: str, separator: str) -> tuple[bool, float, int]:
    """The right separator sets headings free, and gives most rows one width."""
    rows = [row for row in islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), 200) if any(row)]
    split = [row for row in rows if len(row) > 1]
    if not split:
        return False, 0, 0
    width, count = Counter(map(len, split)).most_common(1)[0]
    return any(map(is_known_heading, split[0])) and len(split[0]) >= width, round(count / len(rows), 1), width


def _rows(stream: Iterable[str], separator: str) -> Iterator[Row]:
    # The csv module's strict mode refuses padded cells, and its lenient one lets a stray quote swallow rows.
    cell = rf"""(?: *+"(?:[^"]++|"")*+" *+|(?! *")[^{re.escape(separator)}]*+)"""
    well_quoted = re.compile(rf"{cell}(?:{re.escape(separator)}{cell})*+[\r\n]*")
    lines: list[str] = []

    def watched() -> Iterator[str]:
        for line in stream:
            lines.append(line.rstrip(_END_OF_FILE))
            yield lines[-1]

    number = width = 0
    try:
        for number, cells in enumerate(csv.reader(watched(), delimiter=separator, skipinitialspace=True), 1):
            text = "".join(lines)
            if "\0" in text:
                raise InvalidInput(f"row {number} holds a NUL byte: the file is damaged, or not text.")
            if '"' in text and not well_quoted.fullmatch(text):
                if separator != "\t" or len(lines) > 1:
                    raise InvalidInput(f"row {number} {_OPEN_QUOTE}")
                # Many programs write tab-separated text with no quoting at all.
                cells = text.split(separator)
            if 1 < len(cells) < width and not text.endswith(("\n", "\r")):
                raise InvalidInput(f"row {number} stops after {len(cells)} of {width} cells. Is the file cut short?")
            lines.clear()
            if any(cells := list(map(read_cell, cells))):
                width = len(cells)
                yield number, cells
    except csv.Error as error:
        raise InvalidInput(f"row {number + 1} has an overlong cell, or {_OPEN_QUOTE}") from error
