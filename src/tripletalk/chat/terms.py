"""The words by which a question and an attribute's wordings are compared letter for letter."""

import math
from collections import Counter
from functools import cache, lru_cache

from tripletalk.core.languages.profile import profile_of
from tripletalk.core.languages.wordings import wordings
from tripletalk.core.records import LANGUAGES
from tripletalk.core.text import has_han, words_of


@lru_cache(maxsize=32768)
def terms_of(text: str) -> frozenset[str]:
    """English stems cut to six letters, and Chinese characters and their pairs. Function words are left out."""
    english, chinese = profile_of("en"), profile_of("zh")
    terms, previous = set(), ""
    for word in words_of(text):
        if has_han(word.text):
            if word.text not in chinese.function_words:
                terms.add(word.text)
            if previous and not {previous, word.text} <= chinese.function_words and "的" not in previous + word.text:
                terms.add(previous + word.text)
        elif word.text not in english.function_words:
            terms.add(english.stem(word.text)[:6])
        previous = word.text if has_han(word.text) else ""
    return frozenset(terms)


def core_terms(text: str) -> frozenset[str]:
    """Without the pairs of Chinese characters, which reach into the neighbouring words."""
    return frozenset(term for term in terms_of(text) if len(term) == 1 or not has_han(term))


def weight_of(terms: frozenset[str]) -> float:
    """A term weighs more the fewer common attributes use it."""
    counts = _concept_counts()
    return sum(1 / math.sqrt(counts.get(term, 1)) for term in terms)


def coverage(wanted: frozenset[str], found: frozenset[str]) -> float:
    shared = wanted & found
    return weight_of(shared) / weight_of(wanted) if shared else 0.0


@cache
def _concept_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for language in LANGUAGES:
        for wording in wordings(language).values():
            counts.update(frozenset().union(*map(terms_of, (*wording.names, *wording.ask))))
    return counts


@cache
def kind_terms() -> frozenset[str]:
    return frozenset().union(
        *(terms_of(kind) for language in LANGUAGES for kind in profile_of(language).choices("kinds"))
    )


@cache
def asking_terms() -> frozenset[str]:
    """Those of the common attributes' wordings, and the kinds of thing."""
    return kind_terms().union(_concept_counts())
