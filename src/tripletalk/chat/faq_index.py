"""Scoring FAQ entries against a message, with nothing to train.

A small Gaussian process is fitted to the stored questions nearest to each message. Unlike a vote among
neighbours, it does not count near-duplicates twice, and it says how much of the message they explain.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.chat.faq_wording import Wordings
from tripletalk.core.records import Faq

_NEIGHBOURS = 96
_MEANING_SHARE = 0.6
_SHARPNESS = 3.0
_NOISE = 0.2


class Scores(NamedTuple):
    """`entries` [entries] is near 1 for an entry that has the very question, and 0 for one that is far from it.

    `explained` is the share of the message that the neighbours account for, and `cosines` [questions] is the
    encoder's similarity to each question.
    """

    entries: Tensor
    explained: float
    cosines: Tensor

    def confidence(self) -> float:
        """In the best entry, from 0 to about 2."""
        return self.entries.max().item() + self.explained


class FaqIndex:
    """Rows are the entries' distinct questions. A row takes part once it has a vector."""

    def __init__(self, faqs: Sequence[Faq], width: int) -> None:
        rows = [(text, number) for number, faq in enumerate(faqs) for text in dict.fromkeys(faq.questions)]
        self.faqs = faqs
        self.questions = [text for text, _ in rows]
        self.owners = torch.tensor([number for _, number in rows])
        self.wordings = Wordings(self.questions)
        self.vectors = torch.zeros(len(rows), width)
        self.encoded = torch.zeros(len(rows), dtype=torch.bool)

    def fill(self, rows: Sequence[int], vectors: Tensor) -> None:
        """Safe while other threads score: a row is marked only after its vector is in place."""
        self.vectors[list(rows)] = vectors
        self.encoded[list(rows)] = True

    def fill_from(self, known: Mapping[str, Tensor]) -> None:
        if rows := [row for row, text in enumerate(self.questions) if text in known]:
            self.fill(rows, torch.stack([known[self.questions[row]] for row in rows]))

    def known_vectors(self) -> dict[str, Tensor]:
        rows = self.encoded.nonzero()[:, 0]
        return {self.questions[row]: vector for row, vector in zip(rows.tolist(), self.vectors[rows], strict=True)}

    def missing(self) -> list[int]:
        """The rows without a vector: every entry's first question, then every entry's second, and so on."""
        places = torch.arange(len(self.owners)) - torch.searchsorted(self.owners, self.owners)
        order = places.argsort(stable=True)
        return order[~self.encoded[order]].tolist()

    def wording_of(self, text: str) -> Tensor:
        """The similarity in wording to each question."""
        return torch.from_numpy(self.wordings.to_all(text))

    def score(self, vector: Tensor, wording: Tensor, allowed: Tensor) -> Scores:
        """`allowed` [questions] marks the rows to use. They must all be encoded."""
        cosines = self.vectors @ vector
        similarity = _kernel(cosines, wording)
        rows = similarity.where(allowed, -1).topk(min(_NEIGHBOURS, int(allowed.sum()))).indices
        near = self.vectors[rows]
        among = _kernel(near @ near.T, torch.from_numpy(self.wordings.among(rows.numpy())))
        weights = torch.linalg.solve(among + _NOISE * torch.eye(len(rows)), similarity[rows])
        entries = torch.zeros(len(self.faqs)).index_add_(0, self.owners[rows], weights)
        return Scores(entries, (weights @ similarity[rows]).item(), cosines)


def _kernel(cosines: Tensor, wording: Tensor) -> Tensor:
    return _MEANING_SHARE * torch.exp(_SHARPNESS * (cosines - 1)) + (1 - _MEANING_SHARE) * wording
