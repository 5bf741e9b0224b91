"""Finding a table's headings below any title, and its layout."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.limits import check_columns
from tripletalk.service.files.options import Layout
from tripletalk.service.files.tables.headings import (
    has_known_layout,
    heading_key,
    is_faq,
    is_known_heading,
    is_long,
    lacks_only_values,
)
from tripletalk.service.files.tables.table import Row, Table, filled

_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_AMOUNT = re.compile(r"[-+$€£¥￥(]*\s?\d[\d\s.,:/-]*\s?[%$€£元)]?")
_YEAR = re.compile(r"(19|20)\d\d")
_IMPLIED_HEADINGS = {"long": ["entity", "attribute", "value"], "faq": ["question", "answer"]}


class NotATable(InvalidInput):
    """No headings to be found. Beside sheets that have them, this is a cover or a page of notes."""


def is_amount(cell: str) -> bool:
    return _AMOUNT.fullmatch(cell) is not None


def find_header(table: Table, layout: Layout | None, header_row: int | None, expected: set[str]) -> Layout:
    """Set the table's headings, and leave in it only the rows below them, all of their width.

    `expected` holds the keys of headings that the user has named.
    """
    sample = list(islice(table.rows, _SAMPLE_ROWS))
    if table.headings is not None:
        headings, body, layout = table.headings, sample, layout or _layout_of(table.headings)
    else:
        start = _numbered(sample, header_row) if header_row else _first_table_row(sample, expected)
        headings, body = sample[start][1], sample[start + 1 :]
        if header_row or has_known_layout(headings) or lacks_only_values(headings):
            layout = layout or _layout_of(headings)
        else:
            layout = _unheaded_layout(table, sample[start:], layout, expected)
            if layout != "wide":
                margin = next(column for column, cell in enumerate(headings) if cell)
                headings, body = [""] * margin + _IMPLIED_HEADINGS[layout], sample[start:]
    check_columns(filled(headings))
    table.headings = [" ".join(heading.split()) for heading in headings]
    if layout == "wide" and table.unit == "row" and len(body) > 1 and _holds_units(body[0][1], body[1][1]):
        units = zip_longest(table.headings, (cell.strip("()[]（）-–/") for cell in body.pop(0)[1][: len(headings)]))
        table.headings = [f"{heading} ({unit})" if unit else heading for heading, unit in units]
    table.rows = _body(table, chain(body, table.rows), headings)
    return layout


def _layout_of(headings: list[str]) -> Layout:
    if lacks_only_values(headings):
        raise InvalidInput("the headings name an entity and an attribute, but no value. Add one, or set --layout.")
    return "long" if is_long(headings) else "faq" if is_faq(headings) else "wide"


def _numbered(sample: list[Row], header_row: int) -> int:
    for index, (number, _) in enumerate(sample):
        if number == header_row:
            return index
    raise NotATable(f"row {header_row} is empty or too far down to hold the headings.")


def _first_table_row(sample: list[Row], expected: set[str]) -> int:
    rows = [cells for _, cells in sample[:_TITLE_ROWS]]
    # Titles are narrower than the table, so its first row is wider than all above it.
    candidates, width = [], 1
    for index, cells in enumerate(rows):
        if filled(cells) > 1 and has_known_layout(cells):
            return index
        if filled(cells) > width:
            candidates.append(index)
            width = filled(cells)
    if not candidates:
        raise NotATable("no row has two cells, so this is not a table. To read it as passages, use --format text.")
    candidates = [index for index in candidates if filled(rows[index]) > width / 2]
    worded = [index for index in candidates if not any(is_amount(c) or c.endswith((":", "：")) for c in rows[index])]
    if named := [index for index in worded if _names_a_column(rows[index], expected)]:
        return named[-1]
    named = [index for index in candidates if _names_a_column(rows[index], expected)]
    return (named or worded or candidates[-1:])[0]


def _names_a_column(cells: list[str], expected: set[str]) -> bool:
    return any(is_known_heading(cell) or heading_key(cell) in expected for cell in cells if cell)


def _unheaded_layout(table: Table, sample: list[Row], layout: Layout | None, expected: set[str]) -> Layout:
    """The layout of a table whose first row may be headings of its own, or may be data."""
    if layout:
        return layout
    number, first = sample[0]
    columns = [
        (heading, [cells[column] for _, cells in sample[1:] if any(cells[column : column + 1])])
        for column, heading in enumerate(first)
        if heading
    ]
    body = [cells for _, cells in sample[1:] if cells != first]
    recurs = [any(cells[place : place + 1] == [cell] for cells in body) for place, cell in enumerate(first) if cell]
    is_data = any(recurs) or any(is_amount(cell) and not _YEAR.fullmatch(cell) for cell in first)
    # "sku" heads a column, but is also the attribute in "Kettle,sku,K-1".
    if _names_a_column([columns[0][0]], expected) or (_names_a_column(first, expected) and not is_data):
        return "wide"
    if len(columns) == 2 and columns[0][0].endswith(("?", "？")):
        return "faq"
    amounts = [bool(cells) and all(map(is_amount, cells)) for _, cells in columns]
    if len(columns) == 3 and not amounts[1]:
        if (is_data and not is_amount(columns[1][0])) or (number == 1 and not body):
            return "long"
        if not amounts[2] and not is_data:
            raise table.fault(
                number,
                f"(“{'”, “'.join(heading for heading, _ in columns)}”) could be headings or a fact. Put the headings "
                "entity, attribute, value above it, or use --layout wide if it is the headings.",
            )
    if is_data:
        cause = f"looks like data, not headings. Add headings, or use --header-row {number} if these are the headings."
        raise NotATable(f"{table.place(number)} {cause}")
    return "wide"


def _holds_units(cells: list[str], below: list[str]) -> bool:
    """A row such as ",kg,cm" under the headings: short words, each above an amount."""
    pairs = [(cell, amount) for cell, amount in zip_longest(cells, below, fillvalue="") if cell]
    return (
        all(len(cell) <= 12 and not cell[0].isdigit() and is_amount(amount) for cell, amount in pairs) and not cells[0]
    )


def _body(table: Table, rows: Iterator[Row], headings: list[str]) -> Iterator[Row]:
    width = len(headings)
    for number, cells in rows:
        if len(cells) != width:
            if any(cells[width:]):
                cause = f"has {len(cells)} cells, but the table has {width} columns. Quote cells that hold a separator."
                raise table.fault(number, cause)
            if table.unit == "row" and filled(cells) > 1 and any(headings[len(cells) :]):
                table.short_rows.append(number)
            cells = cells[:width] + [""] * (width - len(cells))
        # Printed reports and joined files repeat their headings.
        if cells != headings or table.unit != "row":
            yield number, cells
