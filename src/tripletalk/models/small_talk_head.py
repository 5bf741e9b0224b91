"""A small classifier on the encoder's vector: small talk, or a request for information or action."""

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models.training import shuffled_batches, train

PART = "small-talk-head"
_HIDDEN = 96
_DROPOUT = 0.2

Head = dict[str, Tensor]


def probability(head: Head, vectors: Tensor) -> Tensor:
    """For unit vectors [..., width], the probability [...] of small talk."""
    return _logits(head, vectors).sigmoid()


def fit_head(vectors: Tensor, is_small_talk: Tensor, epochs: int = 20) -> Head:
    random = torch.Generator().manual_seed(0)
    width = vectors.shape[1]
    head = {
        "hidden": torch.randn(_HIDDEN, width, generator=random) / width**0.5,
        "hidden_bias": torch.zeros(_HIDDEN),
        "output": torch.zeros(_HIDDEN),
        "output_bias": torch.zeros(()),
    }

    def loss_of(rows: list[int]) -> Tensor:
        kept = torch.rand(len(rows), width, generator=random) > _DROPOUT
        logits = _logits(head, vectors[rows] * kept / (1 - _DROPOUT))
        # Labels read off dialogues are noisy, so none is taken for certain.
        return functional.binary_cross_entropy_with_logits(logits, 0.02 + 0.96 * is_small_talk[rows].float())

    batches = shuffled_batches(range(len(vectors)), 128, epochs)
    train([tensor.requires_grad_() for tensor in head.values()], batches, loss_of, 3e-3, weight_decay=0.05)
    return {name: tensor.detach() for name, tensor in head.items()}


def _logits(head: Head, vectors: Tensor) -> Tensor:
    hidden = functional.linear(vectors * vectors.shape[-1] ** 0.5, head["hidden"], head["hidden_bias"])
    return functional.gelu(hidden) @ head["output"] + head["output_bias"]
