"""The knowledge at one revision, with what has been read from it remembered."""

from functools import cached_property, lru_cache

from tripletalk.chat.cards import Option
from tripletalk.chat.terms import asking_terms, terms_of
from tripletalk.core.languages.profile import readable
from tripletalk.core.languages.wordings import OVERVIEW, is_description, label_of
from tripletalk.core.records import Attribute, Entity, Fact, Language
from tripletalk.store.protocols import Knowledge


class Catalogue:
    """Replaced as soon as the revision changes, so nothing here outlives a write."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.revision = knowledge.revision()
        self.facts_of = lru_cache(maxsize=512)(self._facts_of)

    def _facts_of(self, entity: Entity) -> dict[str, list[Fact]]:
        """By attribute."""
        grouped: dict[str, list[Fact]] = {}
        for fact in self.knowledge.facts_of(entity):
            grouped.setdefault(fact.attribute, []).append(fact)
        return grouped

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        return {attribute.name: attribute for attribute in self.knowledge.attributes()}

    @cached_property
    def asking_terms(self) -> frozenset[str]:
        """Terms that ask about something rather than name it."""
        return asking_terms().union(*(terms_of(readable(name)) for name in self.attributes))

    def option(self, name: str, reverse: bool = False) -> Option:
        if is_description(name):
            return Option(OVERVIEW)
        attribute = self.attributes.get(name, Attribute(name))
        taught = (*attribute.questions, *(label for _, label in attribute.labels))
        return Option(name, attribute.samples[0] if attribute.samples else "", reverse, taught)

    def options(self, entity: Entity) -> list[Option]:
        """Any entity can be asked for an overview."""
        return list(dict.fromkeys([*map(self.option, self.facts_of(entity)), Option(OVERVIEW)]))

    def label(self, name: str, language: Language) -> str:
        taught = dict(self.attributes.get(name, Attribute(name)).labels).get(language)
        return readable(taught) if taught else label_of(name, language)
