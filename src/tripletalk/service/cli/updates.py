"""`tripletalk updates`."""

import time
from typing import Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from tripletalk.core.errors import NotFound
from tripletalk.service.cli.client import Client
from tripletalk.service.cli.options import AsJson, Limit
from tripletalk.service.cli.output import console, show, show_list

app = typer.Typer(no_args_is_help=True, help="Start and follow the training of new model versions.")

POLL_SECONDS = 0.5
UNFINISHED = ("queued", "running")
UNSUCCESSFUL = ("rejected", "cancelled", "failed")

UpdateId = Annotated[int, typer.Argument(help="The update's id.")]
Wait = Annotated[
    bool,
    typer.Option("--wait", help="Show progress until it ends. Exits with 1 if it is rejected, cancelled or fails."),
]


@app.command()
def start(
    wait: Wait = False,
    strategies: Annotated[
        list[str] | None,
        typer.Option("--strategy", help="template, continuation, retrieval or correction. By default all."),
    ] = None,
    replay_ratio: Annotated[float | None, typer.Option(help="Old examples for each new one. By default 1.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a new version now. This also ends a rollback's hold."""
    client = Client()
    update = client.call("POST", "/v1/updates", {"strategies": strategies, "replay_ratio": replay_ratio})
    _report(client, update, wait, as_json)


@app.command("list")
def list_updates(limit: Limit = 20, as_json: AsJson = False) -> None:
    """List updates, newest first."""
    show_list(Client().page("/v1/updates", limit), as_json, ("id", "created_at", "status", "stage", "version"))


@app.command("show")
def show_update(
    id: Annotated[int | None, typer.Argument(help="The update's id. By default the latest.")] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Show an update's progress, or the gate's report."""
    client = Client()
    updates = client.page("/v1/updates", 1)["items"] if id is None else [client.call("GET", f"/v1/updates/{id}")]
    if not updates:
        raise NotFound("There has been no update yet.")
    _report(client, updates[0], wait, as_json)


@app.command()
def cancel(id: UpdateId, as_json: AsJson = False) -> None:
    """Stop an update. The active version stays."""
    update = Client().call("POST", f"/v1/updates/{id}/cancel")
    show(update, as_json, *_describe(update))


def _report(client: Client, update: dict[str, Any], wait: bool, as_json: bool) -> None:
    update = _follow(client, update) if wait else update
    show(update, as_json, *_describe(update))
    if wait and update["status"] in UNSUCCESSFUL:
        raise typer.Exit(1)


def _follow(client: Client, update: dict[str, Any]) -> dict[str, Any]:
    screen = console(stderr=True)
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        task = progress.add_task("", total=1)
        while update["status"] in UNFINISHED:
            progress.update(task, description=update["stage"], completed=update["progress"])
            time.sleep(POLL_SECONDS)
            update = client.call("GET", f"/v1/updates/{update['id']}")
    return update


def _describe(update: dict[str, Any]) -> list[str]:
    state = update["status"]
    if state == "running":
        state += f", {update['stage']}, {update['progress']:.0%}"
    if update["version"] is not None:
        state += f", version {update['version']}"
    return [f"Update {update['id']}: {state}.", *(update["report"] or {}).get("summary", [])]
