"""What the selector knows about an attribute: its name, its wordings and how its values look, as vectors."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripletalk.chat.terms import core_terms, terms_of
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import profile_of, readable
from tripletalk.core.languages.wordings import concepts_named, concepts_within, wordings
from tripletalk.core.names import short_name
from tripletalk.core.records import Language
from tripletalk.core.values import looks_of, truth_of

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

_MOST_CARDS = 20_000


class Option(NamedTuple):
    """An attribute that a question may ask for. A `reverse` question gives its value and wants the entities."""

    attribute: str
    sample: str = ""
    reverse: bool = False
    taught: tuple[str, ...] = ()


@dataclass(frozen=True)
class Card:
    """`phrases` are the name, a plain question and the taught questions, with a row of `vectors` each.

    `concepts` and their `rows` index the bank. `link` says how they were found:
    2 by the exact name, 1 by a part of it, 0 by meaning.
    """

    option: Option
    phrases: tuple[str, ...]
    vectors: Vectors
    values: Vectors
    concepts: tuple[int, ...]
    rows: list[int]
    link: int
    likeness: float


class Bank:
    """Every wording of every common attribute in one language. Concept `c` owns rows `starts[c]` to `starts[c + 1]`."""

    def __init__(self, language: Language, embed: Embed) -> None:
        entries = wordings(language)
        self.concepts = {concept: index for index, concept in enumerate(entries)}
        groups = [(*wording.names, *wording.ask) for wording in entries.values()]
        self.phrases = [phrase for group in groups for phrase in group]
        self.starts = np.cumsum([0, *map(len, groups)])
        self.vectors = embed(self.phrases)
        self.terms = [terms_of(phrase) for phrase in self.phrases]
        self.names = np.array(
            [row - self.starts[c] < len(w.names) for c, w in enumerate(entries.values()) for row in self.rows(c)]
        )
        self.name_terms = {core_terms(name) for wording in entries.values() for name in wording.names} - {frozenset()}
        self.all_terms = frozenset().union(*self.terms)

    def rows(self, concept: int) -> range:
        return range(self.starts[concept], self.starts[concept + 1])


class Cards:
    """Makes cards and remembers them. A card depends on its option alone, so it cannot go stale."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._banks: dict[Language, Bank] = {}
        self._cards: dict[tuple[Option, Language], Card] = {}
        self._lock = threading.Lock()

    def bank(self, language: Language) -> Bank:
        if language not in self._banks:
            with self._lock:
                self._banks[language] = self._banks.get(language) or Bank(language, self._embed)
        return self._banks[language]

    def of(self, options: Sequence[Option], language: Language) -> list[Card]:
        if len(self._cards) > _MOST_CARDS:
            self._cards = {}
        cards = self._cards
        missing = [option for option in dict.fromkeys(options) if (option, language) not in cards]
        texts = {option: (*_phrases(option, language), option.sample[:40]) for option in missing}
        distinct = list(dict.fromkeys(text for group in texts.values() for text in group))
        vectors = dict(zip(distinct, self._embed(distinct), strict=True)) if distinct else {}
        for option, group in texts.items():
            cards[option, language] = self._card(option, group[:-1], np.stack([vectors[t] for t in group]), language)
        return [cards[option, language] for option in options]

    def _card(self, option: Option, phrases: tuple[str, ...], vectors: Vectors, language: Language) -> Card:
        bank = self.bank(language)
        likeness = np.maximum.reduceat(np.where(bank.names, bank.vectors @ vectors[0], -1), bank.starts[:-1])
        named, within = concepts_named(option.attribute), concepts_within(option.attribute)
        concepts = tuple(bank.concepts[concept] for concept in named or within) or (int(likeness.argmax()),)
        values = np.concatenate([vectors[-1], np.array(looks_of(option.sample), np.float32)])
        link = 2 if named else 1 if within else 0
        rows = [row for concept in concepts for row in bank.rows(concept)]
        return Card(option, phrases, vectors[:-1], values, concepts, rows, link, float(likeness[list(concepts)].max()))


def _phrases(option: Option, language: Language) -> tuple[str, ...]:
    label, profile = short_name(readable(option.attribute)), profile_of(language)
    if option.reverse:
        finds = [find for concept in concepts_within(option.attribute) for find in wordings(language)[concept].find]
        return (label, substitute(profile.text("reverse_question"), a=label), *finds)
    is_flag = truth_of(option.sample) is not None
    return (label, f"{label}?" if is_flag else substitute(profile.text("own_question"), a=label), *option.taught)
