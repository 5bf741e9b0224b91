"""Rows of text, as every format hands them over."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.reading import listed

# A row's number as its user sees it, and its cells. Formats drop the rows that are empty.
Row = tuple[int, list[str]]
# Separates the values of a JSON list within one cell. No cell may hold this character otherwise.
SEVERAL = "\0"


@dataclass
class Table:
    """`headings` is None until they have been found among the rows. `rows` can be read once."""

    name: str
    rows: Iterator[Row]
    unit: str = "row"
    headings: list[str] | None = None
    hidden_columns: frozenset[int] = frozenset()
    is_sheet: bool = False
    short_rows: list[int] = field(default_factory=list)

    def place(self, *numbers: int) -> str:
        rows = f"{self.unit}{'s' if len(numbers) > 1 else ''} {listed(numbers)}"
        return f"“{self.name}”, {rows}" if self.name else rows

    def fault(self, number: int, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.place(number)} {cause}")

    def located(self, number: int, error: InvalidInput) -> InvalidInput:
        return InvalidInput(f"{self.place(number)}: {error}")


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
