"""What came out of a file, and how to say so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from tripletalk.core.errors import InvalidInput
from tripletalk.core.records import DEFAULT_DOMAIN, Fact, Faq, Message
from tripletalk.service.files.options import Layout
from tripletalk.service.files.spool import Spool
from tripletalk.store.checks import LONGEST_ATTRIBUTE, LONGEST_ENTITY, LONGEST_VALUE, check_text


class TableDescription(BaseModel):
    name: str = Field(description="The sheet's name. Empty for a file of one table.")
    layout: Layout
    rows: int
    entity_column: str | None = None
    key_column: str | None = None
    columns: list[str] = Field(default=[], description="A wide table's headings, or a long table's attributes.")
    included: list[str] = Field(default=[], description="What people can ask about.")
    left_out: list[str] = Field(default=[], description="What stays private, the new columns included.")
    new: list[str] = Field(default=[], description="Columns that this source had not listed before.")

    def sentences(self) -> Iterator[str]:
        subject = f"“{self.name}”: " if self.name else ""
        shape = {
            "long": "of entity, attribute and value",
            "wide": f"with one entity each, named by “{self.entity_column}”",
            "faq": "of questions and answers",
        }[self.layout]
        key = f", with “{self.key_column}” as the key" if self.key_column else ""
        yield f"{subject}{counted(self.rows, 'row')} {shape}{key}."
        if self.included:
            yield f"People can ask about: {listed(self.included, 40)}."
        if private := [column for column in self.left_out if column not in self.new]:
            yield f"Kept private: {listed(private, 40)}. To publish a column, use --include."
        if self.new:
            yield f"New since the last import, and left out until you --include them: {listed(self.new, 40)}."


class Description(BaseModel):
    format: str = ""
    encoding: str | None = None
    tables: list[TableDescription] = []
    notes: list[str] = Field(default=[], description="What was skipped or deserves a look.")
    summary: list[str] = Field(default=[], description="All of the above in plain sentences.")


class Facts:
    """Checked facts, kept on disk."""

    def __init__(self, domain: str | None = None) -> None:
        self._domain = domain or DEFAULT_DOMAIN
        self._rows: Spool[tuple[str, str, str, str, int, int]] = Spool()

    def add(
        self,
        entity: str,
        attribute: str,
        value: str,
        domain: str = "",
        valid_from: date | None = None,
        valid_until: date | None = None,
    ) -> None:
        # The store checks these too, but cannot name the row.
        if len(entity) > LONGEST_ENTITY or len(attribute) > LONGEST_ATTRIBUTE or len(value) > LONGEST_VALUE:
            check_text("the entity's name", entity, LONGEST_ENTITY)
            check_text("the attribute's name", attribute, LONGEST_ATTRIBUTE)
            check_text(f"the value of “{attribute}”", value, LONGEST_VALUE)
        if valid_from and valid_until and valid_from > valid_until:
            raise InvalidInput(f"valid_from ({valid_from}) is after valid_until ({valid_until}).")
        first, last = valid_from.toordinal() if valid_from else 0, valid_until.toordinal() if valid_until else 0
        self._rows.append((entity, attribute, value, domain or self._domain, first, last))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Fact]:
        day = date.fromordinal
        for entity, attribute, value, domain, first, last in self._rows:
            yield Fact(entity, attribute, value, domain, 0, day(first) if first else None, day(last) if last else None)


@dataclass
class Reading:
    """`choices` is what the file's source should pass back as `remembered` next time."""

    facts: Facts
    faqs: list[Faq] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    dialogues: list[tuple[Message, ...]] = field(default_factory=list)
    description: Description = field(default_factory=Description)
    choices: dict[str, Any] = field(default_factory=dict)

    def note(self, sentence: str) -> None:
        self.description.notes.append(sentence)

    def counts(self) -> list[str]:
        found = {"fact": self.facts, "FAQ": self.faqs, "passage": self.passages, "dialogue": self.dialogues}
        return [counted(len(items), noun) for noun, items in found.items() if len(items)]  # type: ignore[arg-type]

    def summarise(self) -> None:
        description = self.description
        encoding = f" ({description.encoding})" if description.encoding else ""
        description.summary = [
            f"Read {listed(self.counts())} from {description.format}{encoding}.",
            *(sentence for table in description.tables for sentence in table.sentences()),
            *description.notes,
        ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
