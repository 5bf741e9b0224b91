"""The wordings of common attributes, and which of them an attribute's name stands for."""

from functools import cache, lru_cache
from typing import NamedTuple

from tripletalk.core.languages.profile import alternatives, read_table, readable
from tripletalk.core.names import short_name
from tripletalk.core.records import LANGUAGES, Language
from tripletalk.core.text import has_han, key_of, words_of

OVERVIEW = "overview"


class Wording(NamedTuple):
    names: tuple[str, ...]
    ask: tuple[str, ...]
    say: tuple[str, ...]
    find: tuple[str, ...]


@cache
def wordings(language: Language) -> dict[str, Wording]:
    """By concept: a key that the languages share."""
    return {
        concept: Wording(*(alternatives(entry.get(key, "")) for key in Wording._fields))
        for concept, entry in read_table(f"{language}_wordings").items()
    }


@cache
def _concepts_by_name() -> dict[str, tuple[str, ...]]:
    index: dict[str, dict[str, None]] = {}
    for language in LANGUAGES:
        for concept, wording in wordings(language).items():
            for name in wording.names:
                index.setdefault(key_of(name), {})[concept] = None
    return {key: tuple(concepts) for key, concepts in index.items()}


@lru_cache(maxsize=8192)
def concepts_named(attribute: str) -> tuple[str, ...]:
    """The concepts that go by exactly this name, a unit in brackets aside."""
    return _concepts_by_name().get(key_of(short_name(readable(attribute))), ())


@lru_cache(maxsize=8192)
def concepts_within(attribute: str) -> tuple[str, ...]:
    """The concepts of the longest known name inside this one, the last if several: "venue address" is an address."""
    words = [word.text for word in words_of(short_name(readable(attribute)))][:12]
    for length in range(len(words), 1 if has_han(attribute) else 0, -1):
        for start in range(len(words) - length, -1, -1):
            key = "".join(words[start : start + length])
            if (len(key) > 2 or has_han(key)) and key in _concepts_by_name():
                return _concepts_by_name()[key]
    return ()


def is_description(attribute: str) -> bool:
    return OVERVIEW in concepts_named(attribute)


def label_of(attribute: str, language: Language) -> str:
    """What to call the attribute in a reply. A name in the other language is translated if its meaning is certain."""
    concepts = concepts_named(attribute)
    if len(concepts) == 1 and has_han(attribute) != (language == "zh") and short_name(attribute) == attribute:
        usual = {other: wordings(other)[concepts[0]].names[0] for other in LANGUAGES}
        if key_of(attribute) in map(key_of, usual.values()):
            return usual[language]
    return readable(attribute)
