"""What an update learns about FAQs, as a part of a version."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.core.records import Faq
from tripletalk.models import faq_head
from tripletalk.models.parts import Part, pack, unpack

PART = "faq"

# The head's cosine for a message on the edge of fitting its entry.
_UNDECIDED = 0.57


class Learned(NamedTuple):
    """`digests` name the entries that were there, in the head's order. An empty `head` learned nothing of use.

    No text is kept, so nothing that was deleted can come back from a version.
    """

    head: faq_head.Head
    digests: list[str]
    encoder: str

    def to_bytes(self) -> bytes:
        return pack(Part(self.head, {"digests": self.digests, "encoder": self.encoder}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Learned":
        part = unpack(data)
        return cls(part.tensors, part.about["digests"], part.about["encoder"])


class Opinion:
    """A learned head, lined up with the entries as they are now. `knows` [entries] marks the unchanged ones."""

    def __init__(self, learned: Learned, faqs: Sequence[Faq]) -> None:
        columns = {digest: column for column, digest in enumerate(learned.digests)}
        self._head = learned.head
        self._columns = torch.tensor([columns.get(digest_of(faq), -1) for faq in faqs])
        self.knows = self._columns >= 0

    def votes(self, tokens: Tensor) -> Tensor:
        """[entries]: above zero for an entry, below it against. Meaningless where it does not know the entry."""
        return faq_head.cosines(self._head, [tokens])[0, self._columns] - _UNDECIDED


def digest_of(faq: Faq) -> str:
    """Of the questions alone: a new answer needs no training."""
    return hashlib.sha256(json.dumps(sorted(set(faq.questions))).encode()).hexdigest()[:16]
