"""Answering from prose: the sentence that answers a question, and the entity that meets a need."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from torch import Tensor

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import short_name
from tripletalk.core.records import Entity, Fact
from tripletalk.core.values import is_prose
from tripletalk.models.encoder import Encoder

_SENTENCE = re.compile(
    r".+?(?:[。！？]+[”」）]?|(?<![A-Z])(?<!\be\.g)(?<!\bi\.e)[.!?]+[\")]?(?=\s+[^a-z]|$)|\n|$)", re.DOTALL
)
_RUN_ON = re.compile(r".{1,120}$|.{60,120}[，；]|.{1,500}$|.{200,500}[,;] |.{1,500}\s?", re.DOTALL)
_MOST_SENTENCES = 80
_WORD_SHARE = 0.45
# Meaning plus shared words. Below this, "I don't know" is the better answer.
_ANSWERS = 0.37
_MEETS_NEED = 0.55
# A need that every description meets about equally is met by none.
_STANDS_OUT = 0.15


class Quote(NamedTuple):
    text: str
    fact: Fact


def quotes_of(entity: Entity, catalogue: Catalogue) -> list[Quote]:
    """The sentences of the entity's descriptions, in order."""
    return [
        Quote(sentence, fact)
        for attribute, facts in catalogue.facts_of(entity).items()
        for fact in facts
        if is_description(attribute) and is_prose(fact.value)
        for sentence in sentences_of(fact.value)
    ]


def sentences_of(text: str) -> list[str]:
    """A text that runs on without full stops is cut at commas."""
    pieces = (piece.strip() for sentence in _SENTENCE.findall(text) for piece in _RUN_ON.findall(sentence))
    return [piece for piece in pieces if piece]


class Reader:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors = lru_cache(maxsize=512)(encoder.vectors)

    def best_quote(self, question: str, quotes: Sequence[Quote]) -> Quote | None:
        """`question` has a pronoun for the name. The sentences lose it too, or the one that names it would win."""
        if not quotes or not terms_of(question):
            return None
        name, asked = short_name(quotes[0].fact.entity), terms_of(question)
        shortlist = sorted(quotes, key=lambda quote: -coverage(asked, terms_of(quote.text)))[:_MOST_SENTENCES]
        shortlist = [quote for quote in quotes if quote in shortlist]
        texts = tuple(quote.text.replace(name, "") for quote in shortlist)
        scores = self._scores(question, texts, self._vectors(texts))
        return shortlist[scores.index(max(scores))] if max(scores) >= _ANSWERS else None

    def best_descriptions(self, need: str, facts: Sequence[Fact], most: int = 3) -> list[Quote]:
        """The first sentences of the descriptions that meet the need, the best first."""
        quotes = [Quote(sentences_of(fact.value)[0], fact) for fact in facts if is_description(fact.attribute)]
        if not quotes:
            return []
        texts = [quote.text for quote in quotes]
        ranked = sorted(
            zip(self._scores(need, texts, self._encoder.vectors(texts)), range(len(quotes)), strict=True), reverse=True
        )
        usual = ranked[len(ranked) // 2][0] if len(ranked) > 2 * most else 0
        least = max(_MEETS_NEED, usual + _STANDS_OUT, ranked[0][0] - 0.12)
        return [quotes[index] for score, index in ranked[:most] if score >= least]

    def _scores(self, question: str, texts: Sequence[str], vectors: Tensor) -> list[float]:
        cosines, asked = (vectors @ self._encoder.vectors([question])[0]).tolist(), terms_of(question)
        shared = [coverage(asked, terms_of(text)) for text in texts]
        # A sentence that has half the question's words is usually about something else.
        return [cosine + _WORD_SHARE * share * (share > 0.6) for cosine, share in zip(cosines, shared, strict=True)]
