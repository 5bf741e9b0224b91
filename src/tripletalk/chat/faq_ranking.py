"""Ranking one fixed set of FAQ entries for a message."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.faq_calibration import FIRM_SCORE, meaning_limit, probability_of, threshold_of
from tripletalk.chat.faq_index import FaqIndex
from tripletalk.chat.faq_part import Opinion
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.word_classes import WordClasses
from tripletalk.core.records import LANGUAGES, Faq, Language
from tripletalk.core.text import fold, has_han
from tripletalk.models.encoder import Encoded

# How much a learned head counts in choosing the entry, and in deciding whether it fits.
_VOTE_FOR_ENTRY = 1.0
_VOTE_FOR_FIT = 0.5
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
        self.threshold = FIRM_SCORE
        self.word_classes: WordClasses | None = None
        self._small_talk = small_talk
        self._languages = torch.tensor([LANGUAGES.index(language_of(faq.answer)) for faq in faqs])[self.index.owners]
        self._rows = {_plain(text): row for row, text in enumerate(self.index.questions)}

    def calibrate(self) -> None:
        asked = sorted(set(map(language_of, self.index.questions)))
        requests = [request for language in asked for request in self._small_talk.everyday_requests(language)]
        self.threshold = threshold_of(self.index, self._languages, requests)

    def match(self, text: str, encoded: Encoded, language: Language, opinion: Opinion | None = None) -> FaqMatch:
        """The best entry that answers in the message's language if it fits, else the best of all."""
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
        if (row := self._rows.get(_plain(text))) is not None and allowed[row]:
            return Ranking(scores.index_fill(0, index.owners[row], torch.inf), 1.0)
        # The head would hand the questions of a new or edited entry to the nearest one that it knows.
        if opinion and opinion.knows[scores.argmax()]:
            votes = opinion.votes(encoded.tokens)
            scores = (scores + _VOTE_FOR_ENTRY * votes).where(opinion.knows, -torch.inf)
        best = int(scores.argmax())
        confidence = (found.entries[best].item() + found.explained) * (1 + _VOTE_FOR_FIT * votes[best].item())
        if self.word_classes:
            confidence *= 1 + _WORD_CLASS_WEIGHT * (self.word_classes.probability(text) - 0.5)
        limit = self._meaning_limit(encoded.vector, found.cosines, index.owners == best)
        return Ranking(scores, min(probability_of(confidence, self.threshold), limit))

    def _meaning_limit(self, vector: Tensor, cosines: Tensor, own: Tensor) -> float:
        nearest = int(cosines.where(own, -1).argmax())
        chat = self._small_talk.probability
        stray_chat = chat(vector) * (1 - chat(self.index.vectors[nearest]))
        return meaning_limit(cosines[nearest].item(), int(own.sum()), stray_chat)


def language_of(text: str) -> Language:
    return "zh" if has_han(text) else "en"


def _plain(text: str) -> str:
    """Without case, spacing and closing punctuation. Other symbols stay: "C++" is not "C#"."""
    return "".join(fold(text).split()).rstrip("?!.。")
