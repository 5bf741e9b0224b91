"""The facts of a file's wide tables. Sheets are read together, since they may describe the same entities."""

import re
from collections import Counter

from tripletalk.core.errors import InvalidInput
from tripletalk.core.names import is_alias
from tripletalk.service.files.options import Choices
from tripletalk.service.files.reading import Reading, listed
from tripletalk.service.files.tables.headings import heading_key, key_rank
from tripletalk.service.files.tables.table import SEVERAL
from tripletalk.service.files.tables.wide import WideTable

_BETWEEN_ALIASES = re.compile(rf"\s*[{SEVERAL},;|\n，；、]\s*")


def read_entities(tables: list[WideTable], choices: Choices, reading: Reading) -> None:
    shared = _shared_names(tables)
    if choices.naming and (renamed := sorted(shared - set(choices.shared_names))):
        reading.note(
            f"Now on several rows, so named with their keys: {listed(renamed)}. "
            "Without --sync, facts under the plain name stay as well."
        )
    shared.update(choices.shared_names)
    choices.shared_names = sorted(shared)
    writer = _FactWriter(tables, shared, reading)
    # A sheet of keys alone, such as "SKU, Stock", borrows its names from the sheets before it.
    for table in sorted(tables, key=lambda table: table.key_at is None):
        writer.write(table)


def _shared_names(tables: list[WideTable]) -> set[str]:
    first_keys: dict[str, dict[str, str]] = {}
    shared = set()
    for table in tables:
        if table.key_at is not None:
            first_key = first_keys.setdefault(heading_key(table.headings[table.key_at]), {})
            for _, cells in table.rows:
                name, key = _one_line(cells[table.entity_at]), cells[table.key_at]
                if key and first_key.setdefault(name, key) != key:
                    shared.add(name)
    return shared


class _FactWriter:
    def __init__(self, tables: list[WideTable], shared_names: set[str], reading: Reading) -> None:
        self._shared_names = shared_names
        self._facts = reading.facts
        self._joins = len(tables) > 1
        self._entity_of_key: dict[str, dict[str, str]] = {}
        uses = Counter(heading for table in tables if not table.merges for heading in {h for _, h in table.attributes})
        self._on_several_sheets = {heading for heading, count in uses.items() if count > 1 and not is_alias(heading)}
        self._stated: dict[tuple[str, str], tuple[str, str]] = {}

    def write(self, wide: WideTable) -> None:
        borrowed = self._entity_of_key.get(heading_key(wide.headings[wide.entity_at]), {})
        lent = self._entity_of_key.setdefault(heading_key(wide.key_heading or ""), {})
        # A size tells two shirts apart, but is not another name for either.
        keys_are_names = wide.key_at is not None and (
            key_rank(wide.headings[wide.key_at]) is not None or wide.distinctness(wide.key_at) == 1
        )
        attributes = [(column, heading, is_alias(heading)) for column, heading in wide.attributes]
        seen: dict[str, tuple[int, int]] = {}
        for number, cells in wide.rows:
            name, key = _one_line(cells[wide.entity_at]), "" if wide.key_at is None else _one_line(cells[wide.key_at])
            entity = borrowed.get(name) or self._entity(wide, number, name, key)
            if not wide.merges:
                content = hash(tuple([cells[column] for column, _ in wide.attributes]))
                earlier_number, earlier_content = seen.setdefault(entity, (number, content))
                if earlier_content != content:
                    raise _same_name(wide, entity, earlier_number, number, cells)
                if earlier_number != number:
                    continue
            if key and self._joins:
                lent[key] = entity
            try:
                self._write_row(wide, number, entity, cells, attributes)
                if keys_are_names and _is_quotable(key) and key != name:
                    self._facts.add(entity, "alias", key)
            except InvalidInput as error:
                raise wide.table.located(number, error) from error

    def _entity(self, wide: WideTable, number: int, name: str, key: str) -> str:
        if not name:
            raise wide.table.fault(number, f"has no name in the column “{wide.headings[wide.entity_at]}”.")
        if name not in self._shared_names or wide.merges:
            return name
        if not key:
            raise wide.table.fault(number, f"needs a key, since several rows are named “{name}”.")
        return f"{name} ({key})"

    def _write_row(
        self, wide: WideTable, number: int, entity: str, cells: list[str], attributes: list[tuple[int, str, bool]]
    ) -> None:
        for column, attribute, holds_aliases in attributes:
            if not (cell := cells[column]):
                continue
            if attribute in self._on_several_sheets:
                value, place = self._stated.setdefault((entity, attribute), (cell, wide.table.place(number)))
                if value != cell and place != wide.table.place(number):
                    raise InvalidInput(
                        f"the {attribute} of “{entity}” is “{cell}”, but “{value}” in {place}. "
                        "Choose a --sheet, --exclude the column, or keep both with --key-column none."
                    )
            for value in _BETWEEN_ALIASES.split(cell) if holds_aliases else cell.split(SEVERAL):
                if value:
                    self._facts.add(entity, attribute, value)


def _one_line(name: str) -> str:
    return " ".join(name.replace(SEVERAL, ", ").split())


def _is_quotable(key: str) -> bool:
    """As an alias, the id 2 would capture every question that mentions a two, and the size M every "I'm"."""
    return len(key) >= 4 if key.isdigit() else len(key) >= 2 and (not key.isalpha() or (key.isupper() and len(key) > 2))


def _same_name(wide: WideTable, entity: str, earlier_number: int, number: int, cells: list[str]) -> InvalidInput:
    earlier = next(cells for other, cells in wide.rows if other == earlier_number)
    differing = [heading for column, heading in wide.attributes if earlier[column] != cells[column]]
    return wide.table.fault(
        number,
        f"and {wide.table.unit} {earlier_number} are both “{entity}”, but differ in {listed(differing)}. Name a column "
        "that tells them apart with --key-column, or use --key-column none to keep all values under one name.",
    )
