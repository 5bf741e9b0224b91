"""Word classes: which words of a message show that it belongs to the closed domain.

*Core* words nearly identify an entry, *attribute* words qualify a core word, and *normal* words say nothing.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.records import LANGUAGES
from tripletalk.core.text import has_han, words_of

_CLEAN_F1 = 0.9
_OFTEN = 0.8
# The chance that a message is in the closed domain, given one piece of evidence.
_PAIR, _LONE_CORE, _CORE_WITHOUT_ATTRIBUTE = 0.9, 0.7, 0.5
_ANNEALING_STEPS = 16


class WordClasses(NamedTuple):
    """`core` maps each core word to its attribute words, if it has any. `percent` is the c they were made with."""

    core: dict[str, frozenset[str]]
    percent: int

    def probability(self, message: str) -> float:
        """That the message is in the closed domain."""
        words = _words(message)
        chances = [
            _PAIR if attributes & words else _CORE_WITHOUT_ATTRIBUTE if attributes else _LONE_CORE
            for attributes in (self.core[word] for word in words & self.core.keys())
        ]
        return 1 - math.prod(1 - chance for chance in chances)


def learn_word_classes(questions: Sequence[str], names: Sequence[str] = ()) -> WordClasses:
    """With the c that best tells held-out questions from everyday messages."""
    held_out = questions[4::5]
    rest = [_words(text) for text in [*(text for row, text in enumerate(questions) if row % 5 != 4), *names]]
    outside = [text for pool in map(pool_of, LANGUAGES) for text in pool.messages[::4] + pool.requests]

    def separation(percent: int) -> float:
        classes = classify(rest, percent)
        return float(np.mean([*map(classes.probability, held_out)]) - np.mean([*map(classes.probability, outside)]))

    percent = _anneal(cache(separation)) if held_out else 100
    return classify([_words(text) for text in [*questions, *names]], percent)


def classify(texts: Sequence[set[str]], percent: int) -> WordClasses:
    """The rarest `percent` of the words are candidates for core words, and the others for attribute words."""
    frequency = Counter(word for words in texts for word in words)
    by_rarity = sorted(frequency, key=lambda word: (frequency[word], word))
    company: dict[str, Counter[str]] = {word: Counter() for word in by_rarity[: len(by_rarity) * percent // 100]}
    for words in texts:
        common = words - company.keys()
        for word in words - common:
            company[word].update(common)

    core = {word: attributes for word, counts in company.items() if (attributes := _frequent_side(counts))}
    attribute_words = frozenset().union(*core.values())
    qualified = Counter(word for words in texts if words & attribute_words for word in words)
    for word in company.keys() - core.keys():
        # Once is not "often": a word seen in a single question stays a core word.
        if qualified[word] < max(2, _OFTEN * frequency[word]):
            core[word] = frozenset()
    return WordClasses(core, percent)


def _frequent_side(counts: Counter[str]) -> frozenset[str]:
    """The words above a clean split of their counts, or none."""
    least = _clean_split(tuple(sorted(counts.values())))
    return frozenset(word for word, count in counts.items() if count >= least)


@lru_cache(maxsize=20_000)
def _clean_split(counts: tuple[int, ...]) -> float:
    """The lowest count on the upper side, if a soft-margin SVM confirms a split at the middle. Else infinity."""
    if len(set(counts)) < 2:
        return math.inf
    # scikit-learn takes a second to import, and word classes are off by default.
    from sklearn.svm import SVC

    weights = np.array(counts)[:, None] / counts[-1]
    upper = weights[:, 0] > (weights[0, 0] + 1) / 2
    predicted = SVC(kernel="linear", C=10, class_weight="balanced").fit(weights, upper).predict(weights)
    f1 = 2 * (predicted & upper).sum() / (predicted.sum() + upper.sum())
    return counts[predicted.argmax()] if f1 >= _CLEAN_F1 else math.inf


def _anneal(quality: Callable[[int], float]) -> int:
    """Simulated annealing over the percentages from 50 to 100."""
    chance = random.Random(0)
    best = current = 85
    for step in range(_ANNEALING_STEPS):
        heat = 1 - step / _ANNEALING_STEPS
        candidate = min(100, max(50, round(chance.gauss(current, 2 + 10 * heat))))
        gain = quality(candidate) - quality(current)
        if gain >= 0 or chance.random() < math.exp(gain / (0.03 * heat)):
            current = candidate
        best = max(best, current, key=quality)
    return best


def _words(text: str) -> set[str]:
    """Chinese has no spaces, so each pair of neighbouring characters counts as a word."""
    words = [word.text for word in words_of(text)]
    pairs = {first + second for first, second in pairwise(words) if has_han(first) and has_han(second)}
    return pairs | {word for word in words if not has_han(word)}
