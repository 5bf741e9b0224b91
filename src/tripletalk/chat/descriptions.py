"""An entity's prose, cut into sentences that can be quoted."""

import re
from typing import NamedTuple

from tripletalk.chat.catalogue import Catalogue
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import Entity, Fact
from tripletalk.core.values import is_prose

_SENTENCE = re.compile(
    r".+?(?:[。！？]+[”」）]?|(?<![A-Z])(?<!\be\.g)(?<!\bi\.e)[.!?]+[\")]?(?=\s+[^a-z]|$)|\n|$)", re.DOTALL
)
_RUN_ON = re.compile(r".{1,120}$|.{60,120}[，；]|.{1,500}$|.{200,500}[,;] |.{1,500}\s?", re.DOTALL)


class Quote(NamedTuple):
    text: str
    fact: Fact


def quotes_of(entity: Entity, catalogue: Catalogue) -> list[Quote]:
    """The sentences of the entity's descriptions, in order."""
    return [
        Quote(sentence, fact)
        for attribute, facts in catalogue.facts_of(entity).items()
        for fact in facts
        if is_description(attribute) and is_prose(fact.value)
        for sentence in sentences_of(fact.value)
    ]


def sentences_of(text: str) -> list[str]:
    """A text that runs on without full stops is cut at commas."""
    pieces = (piece.strip() for sentence in _SENTENCE.findall(text) for piece in _RUN_ON.findall(sentence))
    return [piece for piece in pieces if piece]
