"""What a small-talk reply may say.

Every three words in a row must occur in a reply of the pool. A closed vocabulary alone would not do: the
words of "I'm a chatbot, not a person" also spell "I'm a person".
"""

import re
from collections.abc import Iterable
from functools import cache

from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.records import Language
from tripletalk.core.text import HAN

Run = tuple[str, str, str]

LONGEST_REPLY = 160

_SENTENCE_END = re.compile(r"[.!?。！？]+")
# Symbols count as words, so that none passes unlicensed.
_TOKEN = re.compile(rf"[{HAN}]|[a-z']+|[^\s,，]")


def is_safe(reply: str, language: Language) -> bool:
    """Whether the reply claims nothing, offends nobody, has no loop and is in the language."""
    sentences = sentences_of(reply)
    runs = [_runs(sentence) for sentence in sentences]
    return (
        0 < len(sentences) == len(set(sentences))
        and len(reply) <= LONGEST_REPLY
        and all(len(set(own)) == len(own) and _licensed(language).issuperset(own) for own in runs)
    )


def opens_like(reply: str, models: Iterable[str]) -> bool:
    """Whether the reply's first sentence is made of what the `models` say."""
    return all(_runs_in(models).issuperset(_runs(sentence)) for sentence in sentences_of(reply)[:1])


def sentences_of(text: str) -> list[tuple[str, ...]]:
    pieces = _SENTENCE_END.split(text.lower().replace("’", "'"))
    return [words for piece in pieces if (words := tuple(_TOKEN.findall(piece)))]


def _runs(sentence: tuple[str, ...]) -> list[Run]:
    padded = ("", *sentence, "")
    return list(zip(padded, padded[1:], padded[2:], strict=False))


def _runs_in(texts: Iterable[str]) -> set[Run]:
    return {run for text in texts for sentence in sentences_of(text) for run in _runs(sentence)}


@cache
def _licensed(language: Language) -> set[Run]:
    pool = pool_of(language)
    return _runs_in(pool.replies + pool.neutral + pool.phrases)
