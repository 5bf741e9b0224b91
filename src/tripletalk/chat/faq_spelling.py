"""Respelling a message before it is encoded. The encoder is cased, and one typo can hide a word from it."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tripletalk.chat.rarity import is_listed

_WORD = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{4,}(?![A-Za-z\d])")
_LONG_WORD = 8
_MOST_MENDED = 8


class Speller:
    """Mends a word only if it is no real word, and only into a word of the stored questions."""

    def __init__(self, questions: Iterable[str]) -> None:
        self._counts = Counter(word.lower() for question in questions for word in _WORD.findall(question))
        self._commonest_first = [word for word, _ in self._counts.most_common()]

    def mend(self, message: str) -> str:
        message = message.lower() if message.isupper() else message
        odd = [word for word in _WORD.findall(message) if not (word.lower() in self._counts or is_listed(word.lower()))]
        mended = {word: self._nearest(word) for word in odd[:_MOST_MENDED]}
        return _WORD.sub(lambda word: mended.get(word[0], word[0]), message)

    def _nearest(self, word: str) -> str:
        edits = 2 if len(word) >= _LONG_WORD else 1
        found = process.extractOne(word.lower(), self._commonest_first, scorer=OSA.distance, score_cutoff=edits)
        return found[0] if found else word
