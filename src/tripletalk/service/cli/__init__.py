"""The `tripletalk` command. Only `serve` and `worker` import torch, and only when they run."""

from importlib.metadata import version as installed_version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tripletalk.core.errors import TripletalkError
from tripletalk.service.cli import chat, facts, operation, serve, updates, versions
from tripletalk.service.cli.output import say, warn

CLUSTER_MODULES = ("celery", "elasticsearch", "psycopg")


class Commands(TyperGroup):
    """Ends with a message instead of a traceback when the user can mend the cause."""

    def invoke(self, context: Any) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (TripletalkError, OSError) as error:
            warn(f"Error: {error}")
        except ModuleNotFoundError as error:
            if error.name not in CLUSTER_MODULES:
                raise
            warn(f"Error: {error.name} is not installed. Install Tripletalk with its `cluster` extra.")
        raise typer.Exit(1)


app = typer.Typer(cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"tripletalk {installed_version('tripletalk')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A chat service that answers exactly from your facts.

    Start it with `serve`. The other commands talk to the server at TRIPLETALK_URL and find its admin key by themselves.
    """


app.command()(serve.serve)
app.command()(chat.chat)
app.add_typer(facts.app, name="facts")
app.add_typer(updates.app, name="updates")
app.add_typer(versions.app, name="versions")
app.add_typer(operation.app)
