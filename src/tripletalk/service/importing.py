"""Stores what a file holds, for `POST /v1/imports` and `serve FILE` alike."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import BinaryIO

from tripletalk.core.errors import Conflict
from tripletalk.core.records import DEFAULT_DOMAIN
from tripletalk.service.files import Description, ReadOptions, read_file
from tripletalk.store.records import Dialogue, Passage, WriteOptions, WriteResult
from tripletalk.store.store import Store

RowsRead = Callable[[int], None]


@dataclass
class Imported(WriteResult):
    """What changed, and how the file was read."""

    read: Description = field(kw_only=True)


def import_file(
    store: Store, file: BinaryIO, name: str, how: ReadOptions, write: WriteOptions, progress: RowsRead | None = None
) -> Imported:
    known = store.sources.get(write.source) if write.source else None
    reading = read_file(file, name, how, known.options if known else None, progress)
    domain = reading.choices.get("domain", DEFAULT_DOMAIN)
    if known and not write.sync:
        _refuse_to_leave_private_facts(store, known.name, reading.description)
    file.seek(0)
    result = store.add(
        replace(write, source_options=reading.choices, fingerprint=_fingerprint(file)),
        facts=reading.facts,
        faqs=reading.faqs,
        passages=(Passage(text, domain) for text in reading.passages),
        dialogues=(Dialogue(messages, domain) for messages in reading.dialogues),
    )
    return Imported(**{part.name: getattr(result, part.name) for part in fields(result)}, read=reading.description)


def import_if_changed(
    store: Store, path: Path, how: ReadOptions, write: WriteOptions, progress: RowsRead | None = None
) -> Imported | None:
    """Skips a file that its source has sent before, unless it is synced: the last import may not have been."""
    known = store.sources.get(write.source) if write.source else None
    with path.open("rb") as file:
        if known and not write.sync and known.fingerprint == _fingerprint(file):
            return None
        file.seek(0)
        return import_file(store, file, path.name, how, write, progress)


def _refuse_to_leave_private_facts(store: Store, source: str, read: Description) -> None:
    """Leaving out a column that an earlier import stored would only make it look private."""
    for column in (column for table in read.tables for column in table.left_out):
        if store.facts.page(limit=1, source=source, attribute=column).items:
            raise Conflict(f"“{column}” is already stored from this file. Add --sync --force to remove it.")


def _fingerprint(file: BinaryIO) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()
