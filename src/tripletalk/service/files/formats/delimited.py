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
    last_line = ""
    finished = False

    def lines() -> Iterator[str]:
        nonlocal last_line, finished
        for last_line in stream:
            if "\0" in last_line:
                raise InvalidInput(f"row {number + 1} holds a NUL byte: the file is damaged, or not text.")
            yield last_line.rstrip(_END_OF_FILE)
        finished = True

    number = width = 0
    try:
        for number, cells in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1):
            # The reader only looks past the last line when a quoted cell is still open.
            if finished:
                raise InvalidInput(f"row {number} opens a quotation mark that is never closed. Is the file cut short?")
            if 1 < len(cells) < width and not last_line.endswith(("\n", "\r")):
                raise InvalidInput(f"row {number} stops after {len(cells)} of {width} cells. Is the file cut short?")
            if any(cells := list(map(read_cell, cells))):
                width = len(cells)
                yield number, cells
    except csv.Error as error:
        raise InvalidInput(f"row {number + 1} has an overlong cell, or a quotation mark left open.") from error
