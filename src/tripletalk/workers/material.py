"""What an update has to learn from, read from the store once."""

import hashlib
from dataclasses import dataclass

from tripletalk.chat.catalogue import Catalogue
from tripletalk.core.frames import Topic
from tripletalk.core.languages.patterns import own_shapes
from tripletalk.core.languages.profile import language_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import LANGUAGES, Fact, Language, Message
from tripletalk.core.updates import Example
from tripletalk.store.store import Store
from tripletalk.workers.strategies.supported import dialogue_examples

# Enough to see an attribute's kinds of value. An update's cost follows the attributes, not the facts.
_FACTS_PER_ATTRIBUTE = 200


@dataclass(frozen=True)
class Material:
    catalogue: Catalogue
    facts: list[Fact]
    topics: dict[Language, list[Topic]]
    passages: dict[Language, list[str]]
    uploaded: dict[Language, list[Example]]
    dialogues: list[list[Message]]

    def has_wordings(self, language: Language) -> bool:
        return bool(self.passages[language] or self.uploaded[language] or own_shapes)

    def digest(self, language: Language) -> str:
        """Changes when the passages, the uploaded dialogues or the user's patterns do."""
        return digest_of((self.passages[language], self.uploaded[language], *own_shapes))


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def gather(store: Store) -> Material:
    catalogue = Catalogue(store.knowledge)
    facts = [
        fact for name in catalogue.attributes for fact in store.knowledge.facts_with(name, limit=_FACTS_PER_ATTRIBUTE)
    ]
    passages, dialogues = store.passages.all(), store.dialogues.all()
    uploaded = [example for dialogue in dialogues for example in dialogue_examples(dialogue, "replay")]
    return Material(
        catalogue,
        facts,
        {language: _topics(facts, catalogue, language) for language in LANGUAGES},
        {language: [text for text in passages if language_of(text) == language] for language in LANGUAGES},
        {language: [example for example in uploaded if example.language == language] for language in LANGUAGES},
        dialogues,
    )


def _topics(facts: list[Fact], catalogue: Catalogue, language: Language) -> list[Topic]:
    """Of the attributes that are named in this language. A flag is learned both ways, since it may be corrected."""
    values: dict[tuple[str, str, str], list[str]] = {}
    for fact in facts:
        values.setdefault((fact.attribute, fact.domain, fact.entity), []).append(fact.value)
    topics: dict[Topic, None] = {}
    for (attribute, _, _), own in values.items():
        label = catalogue.label(attribute, language)
        native = language_of(attribute) == language or language in dict(catalogue.attributes[attribute].labels)
        if native and language_of(label) == language and not is_description(attribute):
            topic = catalogue.topic(attribute, own, language)
            topics |= dict.fromkeys((Topic(label, "yes"), Topic(label, "no")) if topic.is_flag else (topic,))
    return list(topics)
