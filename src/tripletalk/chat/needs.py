"""Finding the entities whose description meets a need: "which command unpacks a zip file?"."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.answers import Answer
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.descriptions import Quote, sentences_of
from tripletalk.chat.quoting import quoted
from tripletalk.chat.terms import kind_terms, terms_of
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import short_name
from tripletalk.core.records import Entity, Fact
from tripletalk.core.text import key_of
from tripletalk.models.encoder import Encoder
from tripletalk.store.store import Store

MOST_INDEXED = 20_000

_ENCODED_AT_ONCE = 128
_BY_MEANING, _BY_WORDS = 30, 15
_SUGGESTIONS = 3
_READ_CHARACTERS = 600
_WORD_SHARE = 0.2
# Of two that fit alike, the one with the shorter name is usually the more general.
_LONG_NAME, _LONG_NAME_COST = 16, 0.2
# Any other question may only share a topic with a description.
_MEETS_PLAIN_NEED, _MEETS = 0.38, 0.52
# A need that many descriptions meet about equally is met by none.
_RIVAL, _STANDS_OUT = 20, 0.07
_NEAR_THE_BEST = 0.2


class _Index(NamedTuple):
    """The first sentence of each description: its fact, its vector, and how many hold each term."""

    revision: int
    ids: list[int]
    vectors: Tensor
    holders: Counter[str]


def is_plain_need(text: str, profile: Profile) -> bool:
    pattern = substitute(profile.text("plain_need"), kinds="|".join(profile.choices("kinds")))
    return bool(re.search(pattern, text, re.IGNORECASE))


class Needs:
    """Thread-safe, with one caller of `catch_up`.

    The index only proposes. What it proposes is read from the store, and BM25 proposes what it lacks, so a write holds
    at once.
    """

    def __init__(self, encoder: Encoder, store: Store) -> None:
        self._encoder, self._store = encoder, store
        self._index = _Index(-1, [], torch.zeros(0, encoder.width), Counter())
        self._known: dict[str, Tensor] = {}
        self._wanted: tuple[int, dict[int, str]] = (-1, {})

    def catch_up(self, catalogue: Catalogue) -> bool:
        """Index a little more. True once there is nothing left to do."""
        if self._index.revision == catalogue.revision:
            return True
        if self._wanted[0] != catalogue.revision:
            names = filter(is_description, catalogue.attributes)
            facts = [fact for name in names for fact in catalogue.knowledge.facts_with(name, limit=MOST_INDEXED)]
            self._wanted = catalogue.revision, {fact.id: _opening(fact) for fact in facts[:MOST_INDEXED]}
        openings = self._wanted[1]
        missing = [text for text in dict.fromkeys(openings.values()) if text not in self._known][:_ENCODED_AT_ONCE]
        self._known.update(zip(missing, self._encoder.vectors(missing), strict=True))
        if len(missing) == _ENCODED_AT_ONCE:
            return False
        vectors = torch.cat([self._index.vectors[:0], *(self._known[text][None] for text in openings.values())])
        self._known = dict(zip(openings.values(), vectors, strict=True))
        holders = Counter(term for text in openings.values() for term in terms_of(text))
        self._index = _Index(catalogue.revision, list(openings), vectors, holders)
        return True

    def answer(self, need: str, vector: Tensor, catalogue: Catalogue, profile: Profile, named: Sequence[str]) -> Answer:
        """The openings of the descriptions that meet the need, the best first.

        They must speak of what it has `named`: "format Python code" wants a tool for Python, not Python itself.
        """
        asks = profile.finder("need_words").search(need) and any(map(is_description, catalogue.attributes))
        ranked = self.ranked(need, vector) if asks else []
        rival = ranked[_RIVAL][0] if len(ranked) > _RIVAL else 0
        topic = terms_of(" ".join(named))
        ranked = [(score, q) for score, q in ranked if topic <= _terms(q.fact)]
        if not ranked or key_of(short_name(ranked[0][1].fact.entity)) in map(key_of, named):
            return Answer((), route="unknown")
        meets = _MEETS_PLAIN_NEED if is_plain_need(need, profile) else _MEETS
        least = max(meets, rival + _STANDS_OUT, ranked[0][0] - _NEAR_THE_BEST)
        return Answer(tuple(quoted([quote], profile) for score, quote in ranked[:_SUGGESTIONS] if score >= least))

    def ranked(self, need: str, vector: Tensor) -> list[tuple[float, Quote]]:
        """One for each entity, by meaning and by the rare words that it shares with the need."""
        index = self._index
        nearest = (index.vectors @ vector).topk(min(_BY_MEANING, len(index.ids))).indices.tolist()
        ids = [*(index.ids[row] for row in nearest), *self._store.search.search("description", need, _BY_WORDS)]
        facts = [f for f in self._store.facts.by_ids(list(dict.fromkeys(ids))) if is_description(f.attribute)]
        quotes = [Quote(_opening(fact), fact) for fact in facts if fact.is_in_force()]
        known = self._known
        fresh = [quote.text for quote in quotes if quote.text not in known]
        vectors = dict(zip(fresh, self._encoder.vectors(fresh), strict=True))
        rarity = {t: math.log(2 + len(index.ids) / (1 + index.holders[t])) for t in terms_of(need) - kind_terms()}

        def score(quote: Quote) -> float:
            shared = sum(rarity.get(term, 0) for term in _terms(quote.fact)) / (sum(rarity.values()) or 1)
            length = min(len(short_name(quote.fact.entity)) / _LONG_NAME, 1)
            meaning = float((vectors[quote.text] if quote.text in vectors else known[quote.text]) @ vector)
            return meaning + _WORD_SHARE * shared - _LONG_NAME_COST * length

        best: dict[Entity, tuple[float, Quote]] = {}
        for scored in sorted(((score(quote), quote) for quote in quotes), key=lambda scored: -scored[0]):
            best.setdefault(scored[1].fact.subject, scored)
        return list(best.values())


def _opening(fact: Fact) -> str:
    return next(iter(sentences_of(fact.value[:_READ_CHARACTERS])), "")


def _terms(fact: Fact) -> frozenset[str]:
    return terms_of(f"{fact.entity} {fact.value[:_READ_CHARACTERS]}")
