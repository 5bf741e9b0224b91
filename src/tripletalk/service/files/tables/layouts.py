"""Handing each table of a file to the reader of its layout."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count

from tripletalk.service.files.options import Choices, NamingColumns, ReadOptions
from tripletalk.service.files.reading import Reading
from tripletalk.service.files.tables.columns import Columns, find_column
from tripletalk.service.files.tables.entities import read_entities
from tripletalk.service.files.tables.faq import read_faq
from tripletalk.service.files.tables.header import NotATable, find_header
from tripletalk.service.files.tables.headings import heading_key
from tripletalk.service.files.tables.long import read_long
from tripletalk.service.files.tables.table import Row, Table
from tripletalk.service.files.tables.wide import WideTable

_ROWS_PER_REPORT = 10_000


def read_tables(
    tables: Iterable[Table],
    options: ReadOptions,
    choices: Choices,
    reading: Reading,
    progress: Callable[[int], None] | None,
) -> None:
    """Add the tables' content to `reading`, and what was decided to `choices`."""
    columns = Columns(options, choices)
    named = (options.entity_column, *(naming.entity for naming in choices.naming.values()))
    expected = {heading_key(name) for name in named if name}
    descriptions = reading.description.tables
    wide: list[WideTable] = []
    counter = count(1)
    for table in tables:
        if (first := next(table.rows, None)) is None:
            continue
        table.rows = chain([first], _reported(table.rows, counter, progress) if progress else table.rows)
        try:
            layout = find_header(table, choices.layout, choices.header_row, expected)
        except NotATable as error:
            if not table.is_sheet:
                raise
            reading.note(f"Skipped the sheet “{table.name}”: {error}")
            continue
        if layout == "long":
            descriptions.append(read_long(table, options.entity_column, columns, reading))
        elif layout == "faq":
            descriptions.append(read_faq(table, reading))
        else:
            wide.append(WideTable(table, options, _naming_before(table, choices), columns, reading))
            descriptions.append(wide[-1].description())
    columns.remember()
    if wide:
        read_entities(wide, choices, reading)
        choices.naming = {table.table.name: table.naming() for table in wide}


def _naming_before(table: Table, choices: Choices) -> NamingColumns | None:
    """Exports often put the date in the sheet's name, so a sheet is also known by its entity column."""
    alike = (n for n in choices.naming.values() if find_column(table.headings or (), n.entity) is not None)
    return choices.naming.get(table.name) or next(alike, None)


def _reported(rows: Iterator[Row], counter: Iterator[int], progress: Callable[[int], None]) -> Iterator[Row]:
    for row, done in zip(rows, counter, strict=False):
        if done % _ROWS_PER_REPORT == 0:
            progress(done)
        yield row
