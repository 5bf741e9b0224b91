"""The encoder with the adapter that tells what a question asks for, and whether it names something."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models import lora
from tripletalk.models.encoder import Encoded, Encoder
from tripletalk.models.training import shuffled_batches, train

PART = "questions"
_SHARPNESS = 16
_RANK = 16


class Lesson(NamedTuple):
    """A question and a wording of what it asks for. Lessons that share a group are not each other's negatives."""

    question: str
    wording: str
    groups: frozenset[str]
    names_something: bool


def name_scores(encoded: Sequence[Encoded], adapter: lora.Adapter) -> Tensor:
    """Above zero where some token belongs to a name."""
    detector = adapter["names"].float().cpu()
    return torch.stack([(text.tokens @ detector[:-1]).max() + detector[-1] for text in encoded])


def learn_questions(
    encoder: Encoder, lessons: Sequence[Lesson], on_step: Callable[[float, float], None]
) -> lora.Adapter:
    """Pull each question towards its wording and away from the batch's others. No wording: only the name is learned."""
    start = {**lora.new_adapter(encoder.shapes, rank=_RANK), "names": torch.zeros(encoder.width + 1)}
    adapter = lora.for_training(start, encoder.hardware.device)

    def loss_of(batch: list[Lesson]) -> Tensor:
        encoded = encoder.encode([lesson.question for lesson in batch], adapter)
        named = torch.tensor([float(lesson.names_something) for lesson in batch])
        worded = [lesson for lesson in batch if lesson.wording]
        questions = torch.stack([text.vector for text, lesson in zip(encoded, batch, strict=True) if lesson.wording])
        scores = questions @ encoder.vectors([lesson.wording for lesson in worded], adapter).T * _SHARPNESS
        related = torch.tensor([[a is not b and bool(a.groups & b.groups) for b in worded] for a in worded])
        matching = functional.cross_entropy(scores.masked_fill(related, -torch.inf), torch.arange(len(worded)))
        return matching + functional.binary_cross_entropy_with_logits(name_scores(encoded, adapter), named)

    batches = [batch for batch in shuffled_batches(lessons, 64) if any(lesson.wording for lesson in batch)]
    train(adapter.values(), batches, loss_of, 1e-3, on_step)
    return adapter
