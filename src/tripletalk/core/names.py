"""The keys under which names and values are indexed, so that a write needs no rebuild."""

import re
from functools import cache

from tripletalk.core.text import has_han, key_of

ALIAS_ATTRIBUTES = frozenset({"alias", "aliases", "别名"})
LONGEST_KEY = 120
BACKWARDS = "<"
SOUND = "~"

_QUALIFIER = re.compile(r"\s*[(（\[【]([^()（）\[\]【】]*)[)）\]】]\s*")
_LEADING_ARTICLE = re.compile(r"^the\s+", re.IGNORECASE)


def is_alias(attribute: str) -> bool:
    return attribute.strip().lower() in ALIAS_ATTRIBUTES


def short_name(name: str) -> str:
    """The name without its bracketed qualifiers."""
    return _QUALIFIER.sub(" ", name).strip() or name


def spellings(name: str) -> set[str]:
    """The keys that say this name outright. A name of symbols alone is its own key."""
    short = short_name(name)
    keys = {key_of(form) for form in (name, short, _LEADING_ARTICLE.sub("", short))} - {""}
    return {key[:LONGEST_KEY] for key in keys or {name.strip()}}


def name_keys(name: str) -> set[str]:
    """Every key of a name or an alias.

    A prefix search on the backwards key finds a name by its end, so one typo always leaves a half to
    search by. The sound key finds Chinese homophones.
    """
    short = key_of(short_name(name))[:LONGEST_KEY]
    keys = spellings(name) | {BACKWARDS + short[::-1]}
    return keys | {sound_key(short)} if has_han(short) else keys


def value_key(value: str) -> str | None:
    """The key of a value short enough to be named in a question."""
    return key_of(value) or None if len(value) <= LONGEST_KEY else None


def sound_key(key: str) -> str:
    return SOUND + "".join(map(_syllable, key))


@cache
def _syllable(character: str) -> str:
    # pypinyin's tables take a third of a second and 50 MB, which English-only installs never need.
    from pypinyin import lazy_pinyin

    return lazy_pinyin(character)[0] + " " if has_han(character) else character
