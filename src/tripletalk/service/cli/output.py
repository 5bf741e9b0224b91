"""Printing, so that stored text can neither style nor control the terminal."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import typer
from rich.console import Console
from rich.table import Table

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters as escapes, in JSON's notation so that JSON stays valid."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*lines: str) -> None:
    for line in lines:
        typer.echo(printable(line))


def warn(line: str) -> None:
    typer.echo(printable(line), err=True)


def show(answer: object, as_json: bool, *lines: str) -> None:
    say(*([json.dumps(answer, ensure_ascii=False)] if as_json else lines))


def show_list(page: Mapping[str, Any], as_json: bool, columns: Sequence[str]) -> None:
    """A table on a terminal. In a pipe, one tab-separated line an item."""
    items, screen = page["items"], console()
    rows = [[_cell(name, item[name]) for name in columns] for item in items]
    if as_json or not items:
        return show(page, as_json, "Nothing found.")
    if screen.is_terminal:
        table = Table(box=None, pad_edge=False)
        for name in columns:
            table.add_column(name.replace("_", " "), overflow="fold")
        for row in rows:
            table.add_row(*row)
        screen.print(table)
    else:
        say(*("\t".join(re.sub("[\t\n]", " ", cell) for cell in row) for row in (columns, *rows)))
    if page["next"]:
        warn(f"These are the first {len(items):,}. A higher --limit shows more.")


def _cell(column: str, value: object) -> str:
    if column.endswith("_at"):
        return f"{datetime.fromisoformat(str(value)).astimezone():%Y-%m-%d %H:%M}"
    return "" if value is None else printable(str(value))
