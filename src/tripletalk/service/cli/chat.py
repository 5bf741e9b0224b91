"""`tripletalk chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

from tripletalk.core.errors import TripletalkError
from tripletalk.service.cli.client import Client
from tripletalk.service.cli.options import AsJson
from tripletalk.service.cli.output import say, show, warn


def chat(
    message: Annotated[str | None, typer.Argument(help="Without one, each line of input is a message.")] = None,
    conversation: Annotated[str | None, typer.Option(help="The id of a conversation to continue.")] = None,
    show_facts: Annotated[bool, typer.Option("--facts", help="Also print the route and the facts used.")] = False,
    as_json: AsJson = False,
) -> None:
    """Ask one question, or hold a conversation."""
    client = Client()
    is_interactive = message is None and sys.stdin.isatty()
    for text in [message] if message is not None else _lines(is_interactive):
        try:
            answer = client.call("POST", "/v1/chat", {"message": text, "conversation_id": conversation})
        except TripletalkError as error:
            if not is_interactive:
                raise
            warn(f"Error: {error}")
            continue
        conversation = answer["conversation_id"]
        show(answer, as_json, answer["reply"])
        if show_facts and not as_json:
            say(f"  {answer['route']}, {answer['writer']}, version {answer['model_version']}")
            say(*(f"  {f['id']}: {f['entity']} / {f['attribute']}: {f['value']}" for f in answer["facts"]))


def _lines(is_interactive: bool) -> Iterator[str]:
    if is_interactive:
        # Importing it gives `input` line editing and history. Windows has its own.
        with suppress(ImportError):
            import readline  # noqa: F401
        warn("Ask away. Ctrl-D or Ctrl-C ends the conversation.")
    with suppress(EOFError):
        while True:
            if line := input("> " if is_interactive else "").strip():
                yield line
