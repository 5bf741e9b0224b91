"""The knowledge at one revision, with what has been read from it remembered."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from tripletalk.chat.cards import Option
from tripletalk.chat.spelling import Speller
from tripletalk.chat.terms import asking_terms, terms_of
from tripletalk.core.frames import Topic
from tripletalk.core.languages.profile import readable
from tripletalk.core.languages.wordings import OVERVIEW, is_description, label_of, wordings
from tripletalk.core.names import is_alias
from tripletalk.core.records import Attribute, Entity, Fact, Language
from tripletalk.core.text import key_of
from tripletalk.core.values import kind_of, truth_of
from tripletalk.store.protocols import Knowledge


def flag_name(attribute: str) -> str:
    """Without a leading "whether"."""
    return re.sub("^(是否|能否|可否|有无)", "", readable(attribute))


class Catalogue:
    """Replaced as soon as the revision changes, so nothing here outlives a write."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.revision = knowledge.revision()
        self.facts_of = lru_cache(maxsize=512)(self._facts_of)
        self.value_keys = lru_cache(maxsize=512)(self._value_keys)

    def _facts_of(self, entity: Entity) -> dict[str, list[Fact]]:
        """By attribute."""
        grouped: dict[str, list[Fact]] = {}
        for fact in self.knowledge.facts_of(entity):
            grouped.setdefault(fact.attribute, []).append(fact)
        return grouped

    def _value_keys(self, entity: Entity) -> frozenset[str]:
        """Of its short values, and of the items of a value that is a list in one cell."""
        groups = (
            facts for name, facts in self.facts_of(entity).items() if not is_alias(name) and not is_description(name)
        )
        values = [fact.value for facts in groups for fact in facts if len(fact.value) <= 300]
        return frozenset(key_of(item) for value in values for item in (value, *re.split("[、，;；/|]|, ", value))) - {
            ""
        }

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        return {attribute.name: attribute for attribute in self.knowledge.attributes()}

    @cached_property
    def asking_terms(self) -> frozenset[str]:
        """Terms that ask about something rather than name it."""
        return asking_terms().union(*(terms_of(readable(name)) for name in self.attributes))

    @cached_property
    def flags(self) -> dict[str, frozenset[str]]:
        """The attributes whose values are yes or no, with the terms of their names."""
        names = (a.name for a in self.attributes.values() if a.samples and truth_of(a.samples[0]) is not None)
        return {name: terms_of(flag_name(name)) for name in names}

    @cached_property
    def speller(self) -> Speller:
        """Common attributes that nothing has count too: a typo for "colour" must not become some other attribute."""
        common = (phrase for wording in wordings("en").values() for phrase in (*wording.names, *wording.ask))
        own = (phrase for name in self.attributes for phrase in (readable(name), *self.option(name).taught))
        return Speller([*own, *common])

    def option(self, name: str, reverse: bool = False) -> Option:
        if is_description(name):
            return Option(OVERVIEW)
        attribute = self.attributes.get(name, Attribute(name))
        taught = (*attribute.questions, *(label for _, label in attribute.labels))
        return Option(name, attribute.samples[0] if attribute.samples else "", reverse, taught)

    def options(self, entity: Entity) -> list[Option]:
        """Any entity can be asked for an overview."""
        return list(dict.fromkeys([*map(self.option, self.facts_of(entity)), Option(OVERVIEW)]))

    def description_of(self, entity: Entity) -> str:
        """The words that can tell it from its namesakes: its name, its domain and its short values."""
        values = (fact.value for facts in self.facts_of(entity).values() for fact in facts)
        return " ".join([entity.name, entity.domain, *(v for v in values if len(v) < 30 and truth_of(v) is None)])

    def topic(self, name: str, values: Sequence[str], language: Language) -> Topic:
        """A band called Yes is no flag: the attribute's other values say so."""
        topic, samples = (
            Topic(self.label(name, language), kind_of(values)),
            self.attributes.get(name, Attribute(name)).samples,
        )
        truths = sum(truth_of(sample) is not None for sample in samples)
        return Topic(topic.label, "value") if topic.is_flag and truths * 3 < len(samples) else topic

    def label(self, name: str, language: Language) -> str:
        taught = dict(self.attributes.get(name, Attribute(name)).labels).get(language)
        return readable(taught) if taught else label_of(name, language)
