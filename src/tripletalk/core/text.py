"""Normalising text so that spellings of one name meet."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from opencc import OpenCC

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_WORD = re.compile(rf"[{HAN}]|\d+|(?:[^\W\d_{HAN}][\u0300-\u036f]*)+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Word(NamedTuple):
    """A run of letters, a run of digits or one Chinese character: folded, with its place in the text."""

    text: str
    start: int
    end: int


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN_CHARACTER.search(text) is not None


def fold(text: str) -> str:
    """Lower case, without accents, full-width forms or traditional characters."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def key_of(text: str) -> str:
    """The folded letters and digits alone: "VX-2041" and "vx 2041" share a key."""
    return _NOT_ALPHANUMERIC.sub("", fold(text))


def words_of(text: str) -> list[Word]:
    return [Word(_word_key(match[0]), *match.span()) for match in _WORD.finditer(text)]


_word_key = lru_cache(maxsize=16384)(key_of)


@cache
def _fold_character(character: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", character) if not "\u0300" <= c <= "\u036f")
    return str(_simplifier().convert(plain)) if has_han(plain) else plain.casefold()


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
