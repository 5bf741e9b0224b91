"""Facts as a file that imports back to the same facts."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

from tripletalk.core.records import DEFAULT_DOMAIN, Fact
from tripletalk.service.files.cells import write_cell
from tripletalk.service.files.spool import Spool

ExportFormat = Literal["csv", "jsonl"]
_TRIPLE = ("entity", "attribute", "value")
_OPTIONAL = ("domain", "valid_from", "valid_until")
_LINES_PER_CHUNK = 2_000


def export_facts(facts: Iterable[Fact], format: ExportFormat = "csv") -> Iterator[str]:
    """Chunks of text, to be written as UTF-8 without translating line ends."""
    records = map(_record, facts)
    lines = _csv_lines(records) if format == "csv" else (json.dumps(r, ensure_ascii=False) + "\n" for r in records)
    while chunk := "".join(islice(lines, _LINES_PER_CHUNK)):
        yield chunk


def _record(fact: Fact) -> dict[str, str]:
    record = {"entity": fact.entity, "attribute": fact.attribute, "value": fact.value}
    if fact.domain != DEFAULT_DOMAIN:
        record["domain"] = fact.domain
    if fact.valid_from:
        record["valid_from"] = fact.valid_from.isoformat()
    if fact.valid_until:
        record["valid_until"] = fact.valid_until.isoformat()
    return record


def _csv_lines(records: Iterable[dict[str, str]]) -> Iterator[str]:
    # The headings depend on every fact: an optional column appears only if some fact fills it.
    used: set[str] = set()
    spool: Spool[tuple[dict[str, str]]] = Spool()
    for record in records:
        used.update(record)
        spool.append((record,))
    columns = [*_TRIPLE, *(column for column in _OPTIONAL if column in used)]
    rows = ([write_cell(record.get(column, "")) for column in columns] for (record,) in spool)
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for row in chain([columns], rows):
        writer.writerow(row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()
