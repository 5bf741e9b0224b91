"""How unlikely a phrase is to turn up by chance, which tells a name from an ordinary word."""

import math
from collections.abc import Sequence
from functools import cache

from wordfreq import get_frequency_dict

from tripletalk.core.text import has_han

# Minus log10 of the frequency. The lists end at one in a million.
_UNLISTED = 7.5


def is_listed(word: str) -> bool:
    """Whether this is a real word, and so no typo."""
    return word in _frequencies("zh" if has_han(word) else "en")


def is_odd(word: str) -> bool:
    """Whether this may be a typo. Short words are too often codes."""
    return len(word) > 3 and word.isalpha() and not is_listed(word)


def surprise(words: Sequence[str]) -> float:
    """About 3.5 for "today", 5 for "hydrogen" and 7.5 for an invented word.

    Words come in set phrases, so all but the rarest count for less.
    """
    costs = sorted(map(_cost, join_characters(words)), reverse=True)
    return costs[0] + sum(max(0.0, cost - 1.5) for cost in costs[1:]) * 0.6 if costs else 0.0


def _cost(word: str) -> float:
    if word.isdigit():
        return 2.5 + len(word) * 0.7
    frequency = _frequencies("zh" if has_han(word) else "en").get(word)
    return -math.log10(frequency) if frequency else _UNLISTED


def join_characters(words: Sequence[str]) -> list[str]:
    """Chinese characters into the longest listed words."""
    joined, index = [], 0
    while index < len(words):
        lengths = range(min(4, len(words) - index), 1, -1) if has_han(words[index]) else ()
        length = next((n for n in lengths if is_listed("".join(words[index : index + n]))), 1)
        joined.append("".join(words[index : index + length]))
        index += length
    return joined


@cache
def _frequencies(language: str) -> dict[str, float]:
    return dict(get_frequency_dict(language, "small"))
