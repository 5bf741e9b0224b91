"""`tripletalk serve`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from tripletalk.core.settings import load_settings
from tripletalk.service.cli.options import DataFolder, ModeOption, SyncOption
from tripletalk.service.cli.upload import source_of
from tripletalk.store.records import WriteOptions


def serve(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Files to import first, if changed."),
    ] = None,
    host: Annotated[str, typer.Option(help="On any address but loopback, chat needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    data: DataFolder = None,
    mode: ModeOption = None,
    sync: SyncOption = False,
    sample: Annotated[bool, typer.Option("--sample", help="Also import a small sample of public facts.")] = False,
) -> None:
    """Serve chat, the REST calls and the console, and learn in the background."""
    settings = load_settings(data)
    imports = [(file, WriteOptions(mode, source_of(file), sync)) for file in files or []]
    # Ctrl-C and a supervisor's stop both unwind through the same orderly shutdown.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        from tripletalk.service.cli.startup import run_service

        run_service(settings, host, port, imports, sample)
