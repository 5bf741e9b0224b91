"""Telling a question about something unknown from one that goes on about the same thing."""

import re
from collections.abc import Sequence

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.evidence import Heard
from tripletalk.chat.mentions import is_asking
from tripletalk.chat.rarity import join_characters, surprise
from tripletalk.core.languages.profile import Profile
from tripletalk.core.records import Entity
from tripletalk.core.text import key_of, words_of
from tripletalk.core.values import is_prose

_PROPER = re.compile(r"(?<=[a-z] )[A-Z][\w-]+|\b[A-Za-z]+-?\d[\w-]*|《.+?》", re.ASCII)
_RARE = 4.4
# How sure the detector must be of a name, by what the words themselves show: without and with a pronoun.
_NEEDED = {"proper": (-3.0, 2.0), "rare": (-0.7, 4.0), "common": (3.0, 6.0)}


def points_back(question: str, profile: Profile) -> bool:
    """Whether it has a pronoun, or speaks of "the place" or "this song"."""
    kinds = "|".join(profile.choices("kinds"))
    text = re.sub(profile.text("no_pronoun"), " ", question, flags=re.IGNORECASE)
    return bool(profile.finder("pronouns").search(text) or re.search(rf"(?i:\bthe) (?:{kinds})\b", text))


def names_a_stranger(heard: Heard, refers_back: bool, focus: Sequence[Entity], catalogue: Catalogue) -> bool:
    """Words that questions are made of, and those of the focus's name and values, are nobody else's name."""
    facts = [fact for entity in focus[:3] for group in catalogue.facts_of(entity).values() for fact in group]
    texts = {text for fact in facts for text in (fact.entity, fact.value) if not is_prose(text)}
    known = {*map(key_of, texts), *(word.text for text in texts for word in words_of(text))}

    def is_strange(text: str) -> bool:
        return key_of(text) not in known and not is_asking(text, catalogue)

    words = [word for word in join_characters([word.text for word in words_of(heard.text)]) if is_strange(word)]
    if any(map(is_strange, _PROPER.findall(heard.text))):
        sign = "proper"
    elif words:
        sign = "rare" if any(surprise([word]) >= _RARE for word in words) else "common"
    else:
        return heard.names_something > _NEEDED["common"][refers_back] + 2
    return heard.names_something > _NEEDED[sign][refers_back]
