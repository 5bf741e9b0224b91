"""Choosing from entities just listed: "the second one", "the south one", "the other one"."""

import re

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.context import Context
from tripletalk.chat.mentions import Mention
from tripletalk.chat.terms import terms_of
from tripletalk.core.languages.profile import Profile
from tripletalk.core.records import Entity
from tripletalk.core.text import has_han, key_of, words_of

CERTAIN = 10.0


def picked(text: str, context: Context, catalogue: Catalogue, profile: Profile) -> Mention | None:
    """The pick, as a mention of the entity."""
    choices = context.listed or (
        list(context.focus) if len(context.focus) > 1 else list(dict.fromkeys(context.seen))[-2:]
    )
    if len(choices) < 2:
        return None
    positions: list[tuple[str, Entity]] = list(zip(profile.choices("ordinals"), choices, strict=False))
    positions += [(word, choices[-1]) for word in profile.choices("last")]
    positions += [(word, choices[0]) for word in profile.choices("former")]
    if len(others := [entity for entity in choices if entity not in context.focus]) == 1:
        positions += [(word, others[0]) for word in profile.choices("other")]
    if context.listed:
        positions += _distinguishing_words(text, {entity: catalogue.description_of(entity) for entity in choices})
    for word, entity in positions:
        if match := re.search(profile.text("pick").replace("{word}", re.escape(word)), text, re.IGNORECASE):
            return Mention(*match.span(), CERTAIN, (entity,), exact=False)
    return None


def _distinguishing_words(text: str, labels: dict[Entity, str]) -> list[tuple[str, Entity]]:
    """The stretches of the message that occur in one choice's label alone, the longest first."""
    words = words_of(text)[:24]
    found = []
    for length in (4, 3, 2, 1):
        for first, last in zip(words, words[length - 1 :], strict=False):
            said = text[first.start : last.end]
            owners = [
                entity
                for entity, label in labels.items()
                if (key_of(said) in key_of(label) if has_han(said) else terms_of(said) <= terms_of(label))
            ]
            if len(owners) == 1 and terms_of(text[first.start : first.end]) and terms_of(text[last.start : last.end]):
                found.append((said, owners[0]))
    return found
