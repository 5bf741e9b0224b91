"""The words that a frame may use: conversational ones, and those that its attributes license."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from tripletalk.chat.rarity import is_listed
from tripletalk.core.frames import Topic
from tripletalk.core.languages.patterns import patterns_for
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language
from tripletalk.core.text import has_han, words_of

_FIELD = r"<.>|\{\w+\}"
_COMMON = ("conversational", "negations", "yes", "no", "courtesies", "conjunctions", "offer_words", "spellings")


class Licence(NamedTuple):
    """`words` are stems, and any one of `cues` names the topic in full. `spelled` are the words as written."""

    words: frozenset[str]
    cues: tuple[frozenset[str], ...]
    marks: frozenset[str]
    spelled: frozenset[str]


def licence_of(topic: Topic, language: Language) -> Licence:
    return _licence(topic.label, patterns_for(topic, language).say, language)


@cache
def common_words(language: Language) -> frozenset[str]:
    """As written. Any frame may need them."""
    return frozenset(word for key in _COMMON for phrase in profile_of(language).choices(key) for word in phrase.split())


def stems_of(text: str, profile: Profile, without: frozenset[str] = frozenset()) -> list[str]:
    words = words_of(re.sub(f"n't|{_FIELD}", " ", text))
    return [profile.stem(word.text) for word in words if word.text not in without]


def content_of(text: str, profile: Profile) -> frozenset[str]:
    return frozenset(counted_content(text, profile))


def counted_content(text: str, profile: Profile) -> Counter[str]:
    """The stems of the words that claim something."""
    if not profile.space:
        text = _unspaced_filler(profile).sub(" ", text)
    return Counter(stems_of(text, profile, _filler(profile)))


@cache
def _filler(profile: Profile) -> frozenset[str]:
    words = (*profile.choices("conversational"), *profile.choices("negations"), *profile.choices("yes"))
    return frozenset(word for word in words if not has_han(word))


@cache
def _unspaced_filler(profile: Profile) -> re.Pattern[str]:
    words = (*profile.choices("conversational"), *profile.choices("negations"))
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


@lru_cache(maxsize=8192)
def _licence(label: str, statements: tuple[str, ...], language: Language) -> Licence:
    profile = profile_of(language)
    cues = tuple(dict.fromkeys(content_of(statement, profile) for statement in statements))
    stems = frozenset().union(*cues)
    spelled = {word for statement in statements for word in re.sub(_FIELD, " ", statement).split()}
    spelled |= {word + mark for word in label.split()[-1:] for mark in ".,"}  # ")." is one token
    forms = (stem + ending for stem in stems for ending in ("", *profile.choices("endings")))
    spelled |= set(filter(is_listed, forms))
    return Licence(stems, cues, frozenset(re.sub(r"\w", "", label)), frozenset(spelled))
