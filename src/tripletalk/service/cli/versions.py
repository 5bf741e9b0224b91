"""`tripletalk versions`."""

from typing import Annotated

import typer

from tripletalk.service.cli.client import Client
from tripletalk.service.cli.options import AsJson, Limit
from tripletalk.service.cli.output import show, show_list

app = typer.Typer(no_args_is_help=True, help="Choose the model version that answers. The knowledge stays as it is.")


@app.command("list")
def list_versions(limit: Limit = 20, as_json: AsJson = False) -> None:
    """List model versions. Version 0 ships with the package."""
    show_list(Client().page("/v1/versions", limit), as_json, ("id", "active", "parent", "created_at"))


@app.command()
def rollback(
    to: Annotated[int | None, typer.Option(help="The version's id. By default the active one's parent.")] = None,
    as_json: AsJson = False,
) -> None:
    """Go back to an earlier version, and stay there."""
    version = Client().call("POST", "/v1/versions/rollback", {"to": to})
    hold = "Automatic updates are held until you activate a version or start an update."
    show(version, as_json, f"Version {version['id']} is active. {hold}")


@app.command()
def activate(id: Annotated[int, typer.Argument(help="The version's id.")], as_json: AsJson = False) -> None:
    """Make a version the active one."""
    version = Client().call("POST", f"/v1/versions/{id}/activate")
    show(version, as_json, f"Version {version['id']} is active.")
