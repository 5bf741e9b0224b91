"""A table with a row for each entity: which column names it, and which columns are read."""

from collections.abc import Iterator
from itertools import islice

from tripletalk.core.errors import InvalidInput
from tripletalk.core.values import is_prose
from tripletalk.service.files.options import NO_KEY, NamingColumns, ReadOptions
from tripletalk.service.files.reading import Reading, TableDescription
from tripletalk.service.files.spool import Spool
from tripletalk.service.files.tables.columns import Columns, find_column
from tripletalk.service.files.tables.header import is_amount
from tripletalk.service.files.tables.headings import is_likely_name, is_name, is_total, key_rank, looks_private
from tripletalk.service.files.tables.table import Row, Table, filled

_SAMPLE_ROWS = 2_000


class WideTable:
    def __init__(
        self, table: Table, options: ReadOptions, before: NamingColumns | None, columns: Columns, reading: Reading
    ) -> None:
        self.table = table
        self.headings = headings = table.headings or []
        self.rows: Spool[Row] = Spool(self._data_rows(reading))
        self._sample = [cells for _, cells in islice(self.rows, _SAMPLE_ROWS)]
        self._headed = [column for column, heading in enumerate(headings) if heading]
        self._new = [headings[column] for column in self._headed if columns.is_new(headings[column])]
        self._public = [
            column
            for column in self._headed
            if columns.publishes_column(
                headings[column], column in table.hidden_columns or looks_private(headings[column], headings)
            )
        ]
        self.merges = NO_KEY in (options.key_column, None if options.key_column else before and before.key)
        self.entity_at = self._entity_column(options, before)
        self.key_at = None if self.merges else self._key_column(options, before)
        self.attributes = [(c, columns.spelling(headings[c])) for c in self._public if c != self.entity_at]
        columns.publish(headings[self.entity_at])

    @property
    def key_heading(self) -> str | None:
        return None if self.key_at is None else self.headings[self.key_at]

    def naming(self) -> NamingColumns:
        return NamingColumns(entity=self.headings[self.entity_at], key=NO_KEY if self.merges else self.key_heading)

    def description(self) -> TableDescription:
        return TableDescription(
            name=self.table.name,
            layout="wide",
            rows=len(self.rows),
            entity_column=self.headings[self.entity_at],
            key_column=self.key_heading,
            columns=[self.headings[column] for column in self._headed],
            included=list(dict.fromkeys(heading for _, heading in self.attributes)),
            left_out=[self.headings[column] for column in self._headed if column not in self._public],
            new=self._new,
        )

    def distinctness(self, column: int) -> float:
        """The share of rows that have a value of their own in this column."""
        return len({cells[column] for cells in self._sample} - {""}) / max(len(self._sample), 1)

    def _data_rows(self, reading: Reading) -> Iterator[Row]:
        unheaded = [column for column, heading in enumerate(self.headings) if not heading]
        stray: list[int] = []
        skipped: list[int] = []
        for number, cells in self.table.rows:
            first = next(filter(None, cells), "")
            # A lone cell is a section title or a footer. A total has no more to say than its sums.
            if filled(cells) < 2 or (is_total(first) and all(is_amount(c) for c in cells if c and c != first)):
                skipped.append(number)
                continue
            if unheaded and any(cells[column] for column in unheaded):
                stray.append(number)
            yield number, cells
        if skipped:
            reading.note(f"Skipped as a lone cell or a total: {self.table.place(*skipped)}.")
        if self.table.short_rows:
            reading.note(
                f"Fewer cells than headings, so check for a shift: {self.table.place(*self.table.short_rows)}."
            )
        if stray:
            reading.note(f"Ignored cells in a column with no heading: {self.table.place(*stray)}.")

    def _entity_column(self, options: ReadOptions, before: NamingColumns | None) -> int:
        column = find_column(self.headings, options.entity_column)
        if column is None and before and (column := find_column(self.headings, before.entity)) is None:
            raise InvalidInput(
                f"the column “{before.entity}” named the rows last time, and is gone. Choose one with --entity-column."
            )
        if column is None:
            # On a sheet that is new to its source, no column is public yet.
            return min(self._public or self._headed, key=self._name_rank)
        if find_column(options.exclude, self.headings[column]) is not None:
            raise InvalidInput(f"“{self.headings[column]}” names the rows, so it cannot be left out.")
        return column

    def _name_rank(self, column: int) -> int:
        heading = self.headings[column]
        cells = [cells[column] for cells in self._sample if cells[column]]
        if is_name(heading):
            return 0
        if key_rank(heading) is not None:
            return 4
        if sum(is_amount(cell) or is_prose(cell) or "://" in cell for cell in cells) >= len(cells) / 2:
            return 6
        varied = self.distinctness(column) > 0.5
        if is_likely_name(heading):
            return 1 if varied else 3
        # Behind a key, as in "SKU, Colour", only a description is likelier to be the name than the key is.
        keyed = any(key_rank(other) is not None for other in self.headings[:column])
        return 2 if varied and (not keyed or any(" " in cell or not cell.isascii() for cell in cells)) else 5

    def _key_column(self, options: ReadOptions, before: NamingColumns | None) -> int | None:
        for name in (options.key_column, before.key if before else None):
            column = find_column(self.headings, name)
            if column in self._public and column != self.entity_at:
                return column
        ranked = [
            (-round(self.distinctness(column), 1), rank, column)
            for column in self._public
            if column != self.entity_at and (rank := key_rank(self.headings[column])) is not None
        ]
        return min(ranked)[2] if ranked and min(ranked)[0] <= -0.5 else None
