"""Tables with a row for each fact."""

import re
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.limits import MAX_COLUMNS
from tripletalk.service.files.reading import Reading, TableDescription, listed
from tripletalk.service.files.tables.columns import Columns, find_column
from tripletalk.service.files.tables.headings import is_long, roles_of
from tripletalk.service.files.tables.table import SEVERAL, Table, filled

_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)")


def read_long(table: Table, entity_column: str | None, columns: Columns, reading: Reading) -> TableDescription:
    headings = table.headings or []
    roles = _roles(headings, entity_column)
    if entity_column:
        columns.publishes_attribute(headings[roles["entity"]])
    entity_at, attribute_at, value_at = roles["entity"], roles["attribute"], roles["value"]
    domain_at, from_at, until_at = roles.get("domain"), roles.get("valid_from"), roles.get("valid_until")
    unit_at = roles.get("unit")
    published: dict[str, bool] = {}
    skipped: list[int] = []
    count = 0
    for number, cells in table.rows:
        entity, attribute, values = cells[entity_at], cells[attribute_at], cells[value_at]
        if not values or filled(cells) == 1:
            skipped.append(number)
            continue
        if not entity or not attribute:
            raise table.fault(number, f"has no {'attribute' if entity else 'entity'}.")
        if SEVERAL in entity or SEVERAL in attribute:
            raise table.fault(number, "has a list for its entity or attribute.")
        count += 1
        if attribute not in published:
            published[attribute] = columns.publishes_attribute(attribute)
        if published[attribute]:
            try:
                domain = "" if domain_at is None else cells[domain_at]
                valid_from = None if from_at is None else _day(cells[from_at])
                valid_until = None if until_at is None else _day(cells[until_at])
                unit = f" {cells[unit_at]}" if unit_at is not None and cells[unit_at] else ""
                for value in values.split(SEVERAL):
                    reading.facts.add(entity, attribute, value + unit, domain, valid_from, valid_until)
            except InvalidInput as error:
                raise table.located(number, error) from error
    if skipped:
        reading.note(f"Skipped for want of a value: {table.place(*skipped)}.")
    if unused := [heading for column, heading in enumerate(headings) if heading and column not in roles.values()]:
        reading.note(f"Ignored the columns beside entity, attribute and value: {listed(unused)}.")
    attributes = list(published)[:MAX_COLUMNS]
    return TableDescription(
        name=table.name,
        layout="long",
        rows=count,
        entity_column=headings[entity_at],
        columns=attributes,
        included=[attribute for attribute in attributes if published[attribute]],
        left_out=[attribute for attribute in attributes if not published[attribute]],
    )


def _roles(headings: list[str], entity_column: str | None) -> dict[str, int]:
    chosen = find_column(headings, entity_column)
    roles = roles_of(headings)
    if not is_long(headings) and not (chosen is not None and roles.keys() >= {"attribute", "value"}):
        others = [column for column, heading in enumerate(headings) if heading and column != chosen]
        order = others if chosen is None else [chosen, *others]
        if len(order) < 3:
            raise InvalidInput("a long table needs three columns: entity, attribute and value.")
        return dict(zip(("entity", "attribute", "value"), order, strict=False))
    return roles if chosen is None else roles | {"entity": chosen}


@lru_cache(maxsize=4096)
def _day(text: str) -> date | None:
    if not text:
        return None
    try:
        if text.isdigit():
            return date.fromisoformat(text)
        if year_first := _YEAR_FIRST.match(text):
            return date(*map(int, year_first.groups()))
        # Two defaults expose a missing part, and two orders an ambiguous one.
        guesses = ((False, datetime(2000, 1, 1)), (True, datetime(2001, 3, 3)))
        days = {parser.parse(text, default=default, dayfirst=day_first).date() for day_first, default in guesses}
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from error
    if len(days) > 1:
        raise InvalidInput(f"the date “{text}” can be read in more than one way. Write it as YYYY-MM-DD.")
    return days.pop()
