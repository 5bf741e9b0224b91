"""Respelling a message before it is encoded. The encoder is cased, and one typo can hide a word from it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tripletalk.chat.rarity import is_odd

_WORD = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{4,}(?![A-Za-z\d])")
_LONG_WORD = 8
_MOST_MENDED = 8


def odd_words(text: str) -> list[str]:
    """Those that no dictionary has."""
    return [word for word in _WORD.findall(text) if is_odd(word.lower())]


class Speller:
    """Mends a word only if it is no real word, and only into a word of the given questions."""

    def __init__(self, questions: Iterable[str]) -> None:
        self._counts = Counter(word.lower() for question in questions for word in _WORD.findall(question))
        # Commonest first. A slip seldom hits the first letter, and "rustproof" is not "dustproof".
        self._by_initial: dict[str, list[str]] = {}
        for word, _ in self._counts.most_common():
            self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, message: str) -> str:
        message = message.lower() if message.isupper() else message
        return self.mend_words(message, odd_words(message))

    def mend_words(self, message: str, words: Collection[str]) -> str:
        unknown = [word for word in words if word.lower() not in self._counts]
        mended = {word: self._nearest(word) for word in unknown[:_MOST_MENDED]}
        return _WORD.sub(lambda word: mended.get(word[0], word[0]), message)

    def _nearest(self, word: str) -> str:
        edits, candidates = 2 if len(word) >= _LONG_WORD else 1, self._by_initial.get(word[0].lower(), [])
        found = process.extractOne(word.lower(), candidates, scorer=OSA.distance, score_cutoff=edits)
        return found[0] if found else word
