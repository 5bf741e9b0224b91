"""`tripletalk facts`."""

import sys
from typing import Annotated, Literal

import typer

from tripletalk.core.errors import InvalidInput
from tripletalk.service.cli.client import Client, given
from tripletalk.service.cli.options import AsJson, Limit, ModeOption
from tripletalk.service.cli.output import say, show, show_list
from tripletalk.service.cli.upload import import_facts
from tripletalk.service.cli.writes import describe_write, undo_hint

app = typer.Typer(no_args_is_help=True, help="Import, look at and correct the knowledge.")

Entity = Annotated[str | None, typer.Option(help="Only this entity's.")]
Attribute = Annotated[str | None, typer.Option(help="Only this attribute's.")]
Domain = Annotated[str | None, typer.Option(help="Only this domain's.")]
Source = Annotated[str | None, typer.Option(help="Only this source's. A file's source is its full path.")]


app.command("import")(import_facts)


@app.command()
def add(
    entity: str,
    attribute: str,
    value: str,
    mode: ModeOption = None,
    domain: Annotated[str | None, typer.Option(help="By default the one that the entity is in.")] = None,
    as_json: AsJson = False,
) -> None:
    """Store one fact. Put `--` before a value that starts with a minus sign."""
    client = Client()
    domain = domain or _domain_of(client, entity)
    result = client.call("POST", "/v1/facts", {"facts": [[entity, attribute, value]], "mode": mode, "domain": domain})
    show(result, as_json, *describe_write(result))


def _domain_of(client: Client, entity: str) -> str | None:
    """A correction that went to the default domain would make a twin, and leave the wrong value standing."""
    domains = {fact["domain"] for fact in client.page("/v1/facts", 10_000, entity=entity)["items"]} if entity else set()
    if len(domains) > 1:
        raise InvalidInput(f"{entity} is in several domains. Choose one with --domain: {', '.join(sorted(domains))}.")
    return next(iter(domains), None)


@app.command("list")
def list_facts(
    text: Annotated[str | None, typer.Argument(help="Only facts that contain this text.")] = None,
    entity: Entity = None,
    attribute: Attribute = None,
    domain: Domain = None,
    source: Source = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List stored facts."""
    page = Client().page("/v1/facts", limit, q=text, entity=entity, attribute=attribute, domain=domain, source=source)
    show_list(page, as_json, ("id", "entity", "attribute", "value", "domain"))


@app.command()
def export(
    format: Annotated[Literal["csv", "jsonl"], typer.Option(help="Both import as the same facts.")] = "csv",
    domain: Domain = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write every fact to standard output."""
    query = given({"format": "jsonl" if as_json else format, "domain": domain})
    with Client().stream("GET", "/v1/export", params=query) as response:
        if sys.stdout.isatty():
            say(*response.iter_lines())
        else:
            sys.stdout.buffer.writelines(response.iter_bytes())


@app.command()
def delete(
    id: Annotated[int | None, typer.Argument(help="One fact's id.")] = None,
    entity: Entity = None,
    attribute: Attribute = None,
    domain: Domain = None,
    source: Source = None,
    as_json: AsJson = False,
) -> None:
    """Delete one fact, or all that match every given option."""
    selection = given({"entity": entity, "attribute": attribute, "domain": domain, "source": source})
    if (id is None) != bool(selection):
        raise InvalidInput("Give either a fact's id, or --entity, --attribute, --domain or --source.")
    result = Client().call("DELETE", "/v1/facts" if selection else f"/v1/facts/{id}", **selection)
    hints = [] if result["change_id"] is None else [undo_hint(result["change_id"])]
    show(result, as_json, f"{result['deleted']:,} deleted.", *hints)


@app.command()
def changes(limit: Limit = 20, as_json: AsJson = False) -> None:
    """List the changes to the knowledge, newest first."""
    columns = ("id", "created_at", "action", "added", "replaced", "removed", "undone_by", "source")
    show_list(Client().page("/v1/changes", limit), as_json, columns)


@app.command()
def undo(
    change: Annotated[int | None, typer.Argument(help="The change's id. By default the latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Undo an import, an edit or a deletion."""
    result = Client().call("POST", "/v1/changes/undo" if change is None else f"/v1/changes/{change}/undo")
    show(result, as_json, *describe_write(result))
