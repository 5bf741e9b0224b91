"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from tripletalk.store.records import Mode

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Limit = Annotated[int, typer.Option(min=1, help="Show at most this many.")]
DataFolder = Annotated[Path | None, typer.Option(file_okay=False, help="The data folder. By default TRIPLETALK_DATA.")]
ModeOption = Annotated[Mode | None, typer.Option(help="Whether a new value for a pair joins or replaces the old one.")]
SyncOption = Annotated[bool, typer.Option("--sync", help="Also remove what the file no longer lists.")]
