"""What `chat` and `workers` need from the store."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Protocol

from tripletalk.core.records import Attribute, Entity, Fact, Faq

TextKind = Literal["faq", "description", "reply"]


class Name(NamedTuple):
    """One of `core.names.name_keys(text)`, where `text` is the entity's name or one of its aliases."""

    key: str
    text: str
    entity: Entity


class Knowledge(Protocol):
    """Reads for one turn. A write is seen by the very next call, from any process.

    Facts outside their validity dates are never returned. Except for `facts_with` and `faqs`, no call's
    cost grows with the number of stored facts.
    """

    def revision(self) -> int:
        """Changes with every write to facts, attributes or FAQs. Caches are keyed by it."""

    def faq_revision(self) -> int:
        """Changes with every write to FAQs."""

    def names(self, keys: Collection[str]) -> list[Name]:
        """The names with exactly these keys, of entities that have a fact. Takes any number of keys."""

    def names_starting(self, prefixes: Collection[str], limit: int) -> list[Name]:
        """For each prefix, the first `limit` names in key order whose key starts with it."""

    def facts_of(self, entity: Entity) -> list[Fact]:
        """In the order they were stored."""

    def attributes_of_values(self, keys: Collection[str]) -> list[tuple[str, str]]:
        """The distinct (`core.names.value_key`, attribute) pairs among these keys. Takes any number of keys."""

    def facts_with(self, attribute: str, value_key: str | None = None, limit: int | None = None) -> list[Fact]:
        """The attribute's facts in every domain, or only those with that value, in the order they were stored."""

    def attributes(self) -> list[Attribute]:
        """Every attribute that has a fact, each with up to eight distinct sample values."""

    def faqs(self) -> list[Faq]:
        """In the order they were stored."""


class TextSearch(Protocol):
    def search(self, kind: TextKind, text: str, limit: int) -> list[int]:
        """Ids by BM25, best first, in English or Chinese. Deleted text is never found; new text is found at once.

        `faq` searches the questions of FAQ entries and gives entry ids. `description` searches values that are
        prose (`core.values.is_prose`) and gives fact ids. `reply` searches the assistant's messages in uploaded
        dialogues and gives their ids.
        """
