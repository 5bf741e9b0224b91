"""The commands for running an installation."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from tripletalk.core.errors import NotFound
from tripletalk.core.settings import load_settings
from tripletalk.service.cli.client import Client
from tripletalk.service.cli.options import AsJson, DataFolder
from tripletalk.service.cli.output import show
from tripletalk.service.local import find_admin_key, local_data, require_no_server
from tripletalk.service.logs import configure_logging

app = typer.Typer()


@app.command()
def key(as_json: AsJson = False) -> None:
    """Print the local server's admin key."""
    admin_key = find_admin_key(load_settings())
    if admin_key is None:
        raise NotFound("No admin key was found. `tripletalk serve` makes one in its data folder, TRIPLETALK_DATA.")
    show({"key": admin_key}, as_json, admin_key)


@app.command()
def erase(
    text: Annotated[str, typer.Argument(help="Such as a name or an email address.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count where the text is.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a person's text for good. This cannot be undone."""
    result = Client().call("POST", "/v1/erasures", {"text": text, "dry_run": dry_run})
    found = [f"  {place}: {count:,}" for place, count in result["places"].items() if count]
    heading = "Not found." if not found else "Dry run, nothing erased. Found in:" if dry_run else "Erased from:"
    show(result, as_json, heading, *found)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")],
    data: DataFolder = None,
    as_json: AsJson = False,
) -> None:
    """Save everything to one file. The server may keep running."""
    from tripletalk.store.backup import back_up
    from tripletalk.store.store import open_store

    settings = load_settings(local_data(load_settings(data)))
    if not (settings.database_url or settings.data.is_dir()):
        raise NotFound(f"There is no data in {settings.data}. Name the server's folder with --data.")
    with closing(open_store(settings)) as store:
        back_up(store, file)
    show({"file": str(file)}, as_json, f"Saved to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the database holds now.")] = False,
    data: DataFolder = None,
    as_json: AsJson = False,
) -> None:
    """Load a backup into the embedded database, or into TRIPLETALK_DATABASE_URL. Stop its servers first."""
    from tripletalk.store import backup as backups
    from tripletalk.store.store import open_store

    settings = load_settings(data)
    require_no_server(settings.data)
    with closing(open_store(settings)) as store:
        backups.restore(store, file, replace=replace)
    show({"file": str(file)}, as_json, f"Restored from {file}.")


@app.command()
def worker() -> None:
    """Run updates from the Redis queue, for the cluster set-up."""
    settings = load_settings()
    configure_logging(settings)
    from tripletalk.workers.celery_queue import run_worker

    run_worker(settings)
