"""The one way in for every file."""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, BinaryIO

from tripletalk.core.errors import InvalidInput, TooLarge
from tripletalk.service.files.cells import tidied
from tripletalk.service.files.content import Text, check_characters, is_workbook, unpacked
from tripletalk.service.files.formats.delimited import read_delimited
from tripletalk.service.files.formats.json_records import read_json
from tripletalk.service.files.formats.prose import markdown_passages, text_passages
from tripletalk.service.files.formats.rdf import read_rdf
from tripletalk.service.files.formats.workbook import read_workbook
from tripletalk.service.files.options import Choices, ReadOptions
from tripletalk.service.files.reading import Facts, Reading
from tripletalk.service.files.tables.layouts import read_tables
from tripletalk.service.files.tables.table import Table

_FORMAT_NAMES = {
    "csv": "CSV",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "turtle": "Turtle",
    "ntriples": "N-Triples",
    "text": "plain text",
    "markdown": "Markdown",
}


def read_file(
    file: BinaryIO,
    name: str,
    options: ReadOptions | None = None,
    remembered: dict[str, Any] | None = None,
    progress: Callable[[int], None] | None = None,
) -> Reading:
    """Read and check a whole seekable file. `progress` is told the number of rows read so far.

    Raises `InvalidInput` or `TooLarge`, naming the file, the row and the cause.
    """
    options = options or ReadOptions()
    choices = Choices.model_validate(remembered or {})
    choices.layout = options.layout or choices.layout
    choices.header_row = options.header_row or choices.header_row
    choices.sheets = options.sheets or choices.sheets
    choices.domain = options.domain or choices.domain
    reading = Reading(Facts(choices.domain))
    label = PurePath(name).name or "The file"
    try:
        tables = _tables(unpacked(file), name, options, choices, reading)
        read_tables(tables, options, choices, reading, progress)
        if not reading.counts():
            raise InvalidInput(" ".join(["there is nothing to import in it.", *reading.description.notes]))
    except (InvalidInput, TooLarge) as error:
        raise type(error)(f"{label}: {error}") from error
    except UnicodeError as error:
        raise InvalidInput(f"{label}: the text is damaged, or needs another --encoding ({error}).") from error
    reading.choices = choices.model_dump(exclude_defaults=True)
    reading.summarise()
    return reading


def _tables(data: bytes, name: str, options: ReadOptions, choices: Choices, reading: Reading) -> Iterable[Table]:
    if not data:
        raise InvalidInput("the file is empty.")
    if options.format == "excel" or is_workbook(data):
        reading.description.format = "Excel"
        return read_workbook(data, choices.sheets, reading)
    text = Text(data, options.encoding)
    format = options.format or text.format(name)
    reading.description.format = _FORMAT_NAMES[format]
    reading.description.encoding = text.encoding
    match format:
        case "csv":
            return [read_delimited(text)]
        case "json" | "jsonl":
            return read_json(text.open().read(), format == "jsonl", reading)
        case "turtle" | "ntriples":
            return [read_rdf(text.open().read(), reading)]
    prose = tidied(check_characters(text.open().read()))
    reading.passages = markdown_passages(prose) if format == "markdown" else text_passages(prose)
    return []
