"""`tripletalk facts import`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer
from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TimeElapsedColumn

from tripletalk.service.cli.client import Client, given
from tripletalk.service.cli.options import AsJson, ModeOption, SyncOption
from tripletalk.service.cli.output import console, show
from tripletalk.service.cli.writes import describe_write

STANDARD_INPUT = Path("-")


def _reading(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="How to read the file")


def import_facts(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="`-` is standard input.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    mode: ModeOption = None,
    domain: Annotated[str | None, typer.Option(help="Keeps these entities apart from others of the same name.")] = None,
    source: Annotated[str | None, typer.Option(help="A name for the file. By default its full path.")] = None,
    sync: SyncOption = False,
    force: Annotated[bool, typer.Option("--force", help="Let --sync remove more than a fifth.")] = False,
    format: Annotated[str | None, _reading("csv, excel, json, jsonl, turtle, ntriples, text or markdown.")] = None,
    layout: Annotated[str | None, _reading("long (a fact a row), wide (an entity a row) or faq.")] = None,
    entity_column: Annotated[str | None, _reading("The column that names each row.")] = None,
    key_column: Annotated[str | None, _reading("The column that tells rows of one name apart, or `none`.")] = None,
    exclude: Annotated[list[str] | None, _reading("A column to keep private. Repeat for more.")] = None,
    include: Annotated[list[str] | None, _reading("A new or excluded column to take in. Repeat for more.")] = None,
    sheets: Annotated[list[str] | None, _reading("A sheet to read. By default all.", "--sheet")] = None,
    header_row: Annotated[int | None, _reading("The number of the row with the headings.")] = None,
    encoding: Annotated[str | None, _reading("Such as utf-8, gb18030 or cp1252.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import a spreadsheet, a table, RDF or text, and print what changed."""
    is_piped = _is_pipe(file)
    fields = given(
        {
            "dry_run": dry_run,
            "mode": mode,
            "domain": domain,
            "source": source or (None if is_piped else source_of(file)),
            "sync": sync,
            "force": force,
            "format": format,
            "layout": layout,
            "entity_column": entity_column,
            "key_column": key_column,
            "exclude": exclude,
            "include": include,
            "sheets": sheets,
            "header_row": header_row,
            "encoding": encoding,
        }
    )
    client = Client()
    with _opened(file) as content, _with_progress(content) as watched:
        name = "standard input" if is_piped else file.name
        result = client.send("POST", "/v1/imports", data=fields, files={"file": (name, watched)})
    show(result, as_json, *result["read"]["summary"], *describe_write(result, dry_run))


def source_of(file: Path) -> str:
    """Links are not followed, so that `latest.csv` stays one source when it points to a new file."""
    return os.path.abspath(file)


@contextmanager
def _opened(file: Path) -> Iterator[BinaryIO]:
    """An upload needs a size, so a pipe's content goes through a temporary file."""
    with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else file.open("rb") as content:
        if not _is_pipe(file):
            yield content
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(content, copy)
            yield copy


def _is_pipe(file: Path) -> bool:
    return file == STANDARD_INPUT or not file.is_file()


@contextmanager
def _with_progress(content: BinaryIO) -> Iterator[BinaryIO]:
    screen = console(stderr=True)
    columns = (SpinnerColumn(finished_text=" "), "Importing", BarColumn(), DownloadColumn(), TimeElapsedColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        size = content.seek(0, os.SEEK_END)
        # One byte more than is sent, so that the clock runs on while the server stores the facts.
        yield progress.wrap_file(content, total=size + 1)
