"""How alike two questions are in their wording: TF-IDF over pieces of words, words and pairs of words.

It sees what the encoder blurs: product names, abbreviations and typos.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.records import LANGUAGES
from tripletalk.core.text import words_of

# The shares of the similarity that come from pieces of words, and from whole words and pairs.
_SHARES = (0.6, 0.4)
_MOST_WORDS = 64

Terms = tuple[set[str], set[str]]


class Wordings:
    """Similarities lie between 0 and 1."""

    def __init__(self, questions: Sequence[str]) -> None:
        terms = [_terms_of(question) for question in questions]
        own = Counter(term for groups in terms for group in groups for term in group)
        # Among a handful of questions "how do I" is as rare as "refund". Everyday sentences set that right.
        everyday_count, everyday = _everyday_terms()
        self._rarest = math.log(1 + len(questions) + everyday_count)
        self._weights = {term: self._rarest - math.log(1 + count) + 1 for term, count in (own + everyday).items()}
        self._columns = {term: column for column, term in enumerate(own)}
        rows = [self._weighted(groups) for groups in terms]
        self._rows = sparse.csr_array(
            (
                np.concatenate([weights for _, weights in rows]),
                np.concatenate([columns for columns, _ in rows]),
                np.cumsum([0] + [len(columns) for columns, _ in rows]),
            ),
            shape=(len(rows), len(own)),
        )
        self._by_term = self._rows.T.tocsr()

    def to_all(self, text: str) -> np.ndarray:
        """[questions]"""
        columns, weights = self._weighted(_terms_of(text))
        return self._by_term[columns].T @ weights

    def among(self, rows: np.ndarray) -> np.ndarray:
        """[rows, rows]"""
        chosen = self._rows[rows]
        return (chosen @ chosen.T).toarray()

    def _weighted(self, groups: Terms) -> tuple[np.ndarray, np.ndarray]:
        """Terms that no question has get no column, but still count towards the length."""
        columns, weights = [], []
        for share, group in zip(_SHARES, groups, strict=True):
            own = {term: self._weights.get(term, self._rarest + 1) for term in group}
            scale = math.sqrt(share) / (math.hypot(*own.values()) or 1)
            known = [term for term in group if term in self._columns]
            columns += [self._columns[term] for term in known]
            weights += [own[term] * scale for term in known]
        return np.array(columns, dtype=np.int32), np.array(weights, dtype=np.float32)


def _terms_of(text: str) -> Terms:
    words = [word.text for word in words_of(text)[:_MOST_WORDS]]
    pieces = {piece for word in words for piece in _pieces_of(word)}
    return pieces, {f"={word}" for word in words} | {f"{first}+{second}" for first, second in pairwise(words)}


@lru_cache(maxsize=20_000)
def _pieces_of(word: str) -> list[str]:
    padded = f" {word[:40]} "
    return [padded[start : start + size] for size in (3, 4, 5) for start in range(len(padded) - size + 1)]


@cache
def _everyday_terms() -> tuple[int, Counter[str]]:
    texts = [text for pool in map(pool_of, LANGUAGES) for text in pool.messages + pool.requests]
    return len(texts), Counter(term for text in texts for group in _terms_of(text) for term in group)
