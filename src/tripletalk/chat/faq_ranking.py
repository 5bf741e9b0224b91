"""Ranking one fixed set of FAQ entries for a message."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.faq_calibration import FIRM_SCORE, meaning_limit, probability_of, threshold_of
from tripletalk.chat.faq_index import FaqIndex
from tripletalk.chat.faq_part import Opinion
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.spelling import Speller
from tripletalk.chat.word_classes import WordClasses
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import LANGUAGES, Faq, Language
from tripletalk.core.text import fold
from tripletalk.models.encoder import Encoded

_VOTE_WEIGHT = 1.75
_WORD_CLASS_WEIGHT = 0.2


class FaqMatch(NamedTuple):
    entry: Faq
    probability: float
    fits: bool


class Ranking(NamedTuple):
    """`scores` [entries] orders the entries, and `probability` is that the first of them answers the message."""

    scores: Tensor
    probability: float


class FaqRanker:
    """Thread-safe. Its owner gives the index its vectors, then calls `calibrate`."""

    def __init__(self, faqs: Sequence[Faq], width: int, small_talk: SmallTalk) -> None:
        self.index = FaqIndex(faqs, width)
        self.speller = Speller(self.index.questions)
        self.threshold = FIRM_SCORE
        self.word_classes: WordClasses | None = None
        self._small_talk = small_talk
        self._languages = torch.tensor([LANGUAGES.index(_entry_language(faq)) for faq in faqs])[self.index.owners]
        self._rows = {_plain(text): row for row, text in enumerate(self.index.questions)}

    def calibrate(self) -> None:
        asked = sorted(set(map(language_of, self.index.questions)))
        requests = [request for language in asked for request in self._small_talk.everyday_requests(language)]
        self.threshold = threshold_of(self.index, self._languages, requests)

    def match(self, text: str, encoded: Encoded, language: Language, opinion: Opinion | None = None) -> FaqMatch:
        """The entry with this very question, else the best in the message's language if it fits, else the best."""
        if (row := self._rows.get(_plain(text))) is not None:
            return FaqMatch(self.index.faqs[int(self.index.owners[row])], 1.0, True)
        usable = self.index.encoded.clone()
        native = usable & (self._languages == LANGUAGES.index(language))
        ranking = self.rank(text, encoded, opinion, native if native.any() else usable)
        if ranking.probability < 0.5 and native.any() and not native.equal(usable):
            ranking = self.rank(text, encoded, opinion, usable)
        return FaqMatch(self.index.faqs[int(ranking.scores.argmax())], ranking.probability, ranking.probability >= 0.5)

    def rank(self, text: str, encoded: Encoded, opinion: Opinion | None, allowed: Tensor) -> Ranking:
        """`allowed` [questions] marks the encoded rows to use."""
        index = self.index
        found = index.score(encoded.vector, index.wording_of(text), allowed)
        present = index.owners[allowed].bincount(minlength=len(index.faqs)) > 0
        scores, votes = found.entries.where(present, -torch.inf), torch.zeros(len(index.faqs))
        # The head would hand the questions of a new or edited entry to the nearest one that it knows.
        if opinion and opinion.knows[scores.argmax()]:
            votes = _VOTE_WEIGHT * opinion.votes(encoded.tokens)
            scores = (scores + votes).where(opinion.knows, -torch.inf)
        best = int(scores.argmax())
        confidence = (found.entries[best].item() + found.explained) * max(0, 1 + votes[best].item())
        if self.word_classes:
            confidence *= 1 + _WORD_CLASS_WEIGHT * (self.word_classes.probability(text) - 0.5)
        limit = self._meaning_limit(text, encoded.vector, found.cosines, index.owners == best)
        return Ranking(scores, min(probability_of(confidence, self.threshold), limit))

    def _meaning_limit(self, text: str, vector: Tensor, cosines: Tensor, own: Tensor) -> float:
        nearest = int(cosines.where(own, -1).argmax())
        chat = self._small_talk.probability
        stray_chat = chat(vector) * (1 - chat(self.index.vectors[nearest]))
        language = language_of(text)
        shared = language if language == language_of(self.index.questions[nearest]) else None
        return meaning_limit(cosines[nearest].item(), int(own.sum()), stray_chat, shared)


def _entry_language(faq: Faq) -> Language:
    """Its answer's, unless no question is in that language: a link in answer to a Chinese question is Chinese."""
    asked = [language_of(text) for text in faq.questions]
    return language_of(faq.answer) if language_of(faq.answer) in asked else asked[0]


def _plain(text: str) -> str:
    """Without case, spacing and closing punctuation. Other symbols stay: "C++" is not "C#"."""
    return "".join(fold(text).split()).rstrip("?!.。")
