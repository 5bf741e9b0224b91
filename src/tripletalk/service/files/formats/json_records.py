"""JSON and JSON Lines. Numbers stay the text that they were written as."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tripletalk.core.errors import InvalidInput, TooLarge
from tripletalk.core.records import DEFAULT_DOMAIN, Fact, Message
from tripletalk.service.files.content import check_characters
from tripletalk.service.files.limits import MAX_NESTING, check_columns, too_deep
from tripletalk.service.files.reading import Reading
from tripletalk.service.files.spool import Spool
from tripletalk.service.files.tables.headings import has_known_layout, is_known_heading
from tripletalk.service.files.tables.table import SEVERAL, Row, Table

_CONTENT = re.compile(r"[^\s\x1a]")
_NAME = "name"


def read_json(text: str, one_per_line: bool, reading: Reading) -> Iterator[Table]:
    documents = _documents(text)
    first = list(islice(documents, 2))
    if len(first) == 1 and not (one_per_line and _is_flat_list(first[0][1])):
        for name, records in _collections(first[0][1]):
            yield from _tables(name, enumerate(records, 1), "record", reading)
    else:
        yield from _tables("", chain(first, documents), "line", reading)


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_object, strict=False
    )
    line, start, end = 1, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", start, content.start())
        start = content.start()
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InvalidInput(f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.") from error
        except RecursionError as error:
            raise too_deep() from error
        yield line, document


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise InvalidInput(f"one object gives {key!r} twice, with different values. Use a list for several.")
    return record


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _collections(document: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """The lists of records in a document, however it wraps them."""
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(document, list):
        yield name, document
        return
    if not isinstance(document, dict):
        raise InvalidInput("the JSON is a single value. It should be a list of records.")
    lists = {key: value for key, value in document.items() if _holds_records(key, value)}
    objects = {key: value for key, value in document.items() if isinstance(value, dict)}
    if "messages" in lists or has_known_layout(list(document)) or not (lists or objects):
        yield name, [document]
    elif "facts" in lists and isinstance(domain := document.get("domain"), str):
        lists["facts"] = [_in_domain(fact, domain) for fact in lists["facts"]]
        yield from lists.items()
    elif _has_name(document) and not any(_has_name(record) for records in lists.values() for record in records[:1]):
        yield name, [document]
    elif lists:
        yield from lists.items()
    elif len(objects) == 1 and _is_wrapper(*objects.values()):
        for key, inner in objects.items():
            yield from _collections(inner, key, depth + 1)
    else:
        yield name, [_named(key, record) for key, record in objects.items()]


def _holds_records(key: str, value: Any) -> bool:
    return isinstance(value, list) and (key == "passages" or not _is_flat_list(value))


def _has_name(record: Any) -> bool:
    """Whether this stands on its own, unlike the `offers` inside a product."""
    if not isinstance(record, dict):
        return True
    return has_known_layout(list(record)) or any(is_known_heading(k) for k, v in record.items() if isinstance(v, str))


def _is_wrapper(value: dict[str, Any]) -> bool:
    nested = all(isinstance(inner, dict) for inner in value.values())
    return nested or any(_holds_records(key, inner) for key, inner in value.items())


def _in_domain(fact: Any, domain: str) -> Any:
    if isinstance(fact, list) and len(fact) == 3:
        fact = dict(zip(("entity", "attribute", "value"), fact, strict=True))
    return {"domain": domain, **fact} if isinstance(fact, dict) else fact


def _named(key: str, record: dict[str, Any]) -> dict[str, Any]:
    """A record filed under its name, or under its key if it has a name of its own."""
    return {"id" if any(field.lower() == _NAME for field in record) else _NAME: key, **record}


def _tables(name: str, records: Iterable[tuple[int, Any]], unit: str, reading: Reading) -> Iterator[Table]:
    columns: dict[str, int] = {}
    objects: Spool[Row] = Spool()
    arrays: Spool[Row] = Spool()
    for number, record in records:
        try:
            if isinstance(record, dict) and "messages" in record:
                reading.dialogues.append(_dialogue(record["messages"]))
            elif isinstance(record, dict):
                cells = [""] * len(columns)
                _flatten(record, "", 0, columns, cells)
                objects.append((number, cells))
            elif isinstance(record, list):
                arrays.append((number, list(map(_scalar, record))))
            elif isinstance(record, str) and any(map(str.isalpha, record)):
                reading.passages.append(_scalar(record).strip())
            elif record:
                raise InvalidInput("it should be an object, a list or a passage of text.")
        except (InvalidInput, TooLarge) as error:
            raise type(error)(f"{unit} {number}: {error}") from error
    if len(objects):
        yield Table(name, (row for row in objects if any(row[1])), unit, headings=list(columns))
    if len(arrays):
        yield Table(name, (row for row in arrays if any(row[1])), unit)


def _flatten(value: Any, path: str, depth: int, columns: dict[str, int], cells: list[str]) -> None:
    """Nested objects become dotted columns, and a list several values in one cell."""
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, dict):
        for key, inner in value.items():
            _flatten(inner, f"{path}.{key}" if path else key, depth + 1, columns, cells)
    elif isinstance(value, list):
        for inner in value:
            _flatten(inner, path, depth + 1, columns, cells)
    else:
        if (place := columns.get(path)) is None:
            place = columns[check_characters(path)] = len(columns)
            check_columns(len(columns))
            cells.append("")
        if text := _scalar(value):
            cells[place] = cells[place] + SEVERAL + text if cells[place] else text


def _scalar(value: Any) -> str:
    if isinstance(value, str):
        return "" if value.isspace() else check_characters(value)
    if isinstance(value, dict | list):
        raise InvalidInput("a row may hold only text and numbers.")
    return "" if value is None else json.dumps(value)


def _dialogue(messages: Any) -> tuple[Message, ...]:
    try:
        dialogue = tuple(
            Message(message["role"], _scalar(message["content"]), tuple(map(_fact, message.get("facts") or ())))
            for message in messages
            if message["role"] != "system"
        )
    except (KeyError, TypeError) as error:
        raise InvalidInput("a message needs a role and content, a fact an entity, attribute and value.") from error
    if not dialogue or any(message.role not in ("user", "assistant") or not message.content for message in dialogue):
        raise InvalidInput("a dialogue needs messages with content, each from `user` or `assistant`.")
    return dialogue


def _fact(fact: Any) -> Fact:
    fact = _in_domain(fact, DEFAULT_DOMAIN)
    return Fact(_scalar(fact["entity"]), _scalar(fact["attribute"]), _scalar(fact["value"]), _scalar(fact["domain"]))
