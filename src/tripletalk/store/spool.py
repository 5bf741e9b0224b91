"""Incoming facts, checked and regrouped by entity in a temporary file, so that memory stays flat."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from tripletalk.core.errors import InvalidInput, Unavailable
from tripletalk.core.records import Entity, Fact
from tripletalk.store.checks import LONGEST_ATTRIBUTE, LONGEST_DOMAIN, LONGEST_ENTITY, LONGEST_VALUE, check_text

Statement = tuple[str, str, str | None, str | None]  # Attribute, value, valid_from, valid_until.
Statements = dict[Statement, int]  # Each with its place in the input, from 1.


class Spool:
    def __init__(self) -> None:
        self.count = 0
        self._file = sqlite3.connect("")
        self._file.execute("CREATE TABLE runs (domain, entity, statements)")

    def fill(self, facts: Iterable[Fact]) -> None:
        runs = groupby(facts, attrgetter("domain", "entity"))
        self._write((*subject, self._pack(run)) for subject, run in runs)

    def include(self, entities: Iterable[Entity]) -> None:
        """Have these entities come up too, even if nothing is said about them."""
        nothing = marshal.dumps({})
        self._write((*entity, nothing) for entity in entities)

    def __iter__(self) -> Iterator[tuple[Entity, Statements]]:
        """Each entity once, in the order of their first mention."""
        runs = self._file.execute(
            "SELECT domain, entity, statements FROM runs "
            "ORDER BY min(rowid) OVER (PARTITION BY domain, entity), rowid DESC"
        )
        for subject, group in groupby(runs, itemgetter(0, 1)):
            statements: Statements = {}
            for run in group:
                statements.update(marshal.loads(run[2]))
            yield Entity(*subject), statements

    def close(self) -> None:
        self._file.close()

    def _write(self, runs: Iterable[tuple[str, str, bytes]]) -> None:
        try:
            self._file.executemany("INSERT INTO runs VALUES (?, ?, ?)", runs)
        except sqlite3.OperationalError as error:
            raise Unavailable(f"The temporary folder cannot take this import: {error}.") from error

    def _pack(self, run: Iterable[Fact]) -> bytes:
        statements: Statements = {}
        for fact in run:
            self.count += 1
            try:
                if not statements:
                    check_text("domain", fact.domain, LONGEST_DOMAIN)
                    check_text("entity", fact.entity, LONGEST_ENTITY)
                statements.setdefault(statement_of(fact), self.count)
            except InvalidInput as error:
                raise InvalidInput(f"Fact {self.count}: {error}") from None
        return marshal.dumps(statements)


def statement_of(fact: Fact) -> Statement:
    check_text("attribute", fact.attribute, LONGEST_ATTRIBUTE)
    check_text("value", fact.value, LONGEST_VALUE)
    start, end = fact.valid_from, fact.valid_until
    if start and end and start > end:
        raise InvalidInput("valid_from is after valid_until.")
    return fact.attribute, fact.value, start.isoformat() if start else None, end.isoformat() if end else None
