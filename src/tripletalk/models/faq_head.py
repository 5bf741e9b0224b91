"""A classifier over FAQ entries that reads the frozen encoder's token states.

Pooling after a hidden layer keeps the one word that tells two entries apart, which the encoder's own mean
washes out. It needs no second pass through the encoder, as an adapter would.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models.training import shuffled_batches, train

Head = dict[str, Tensor]

NO_ENTRY = -1
# "None of them" competes with every entry at this cosine, which gives the cosines a fixed scale.
_NO_ENTRY_COSINE = 0.5

_HIDDEN, _WIDTH = 768, 192
_GAIN, _SCALE, _MARGIN = 4.0, 16.0, 0.1
_BATCH, _EPOCHS, _FEWEST_STEPS = 64, 4, 150


def cosines(head: Head, texts: Sequence[Tensor], random: torch.Generator | None = None) -> Tensor:
    """For texts given as token states [tokens, width], the cosines [texts, entries]. `random` turns dropout on."""
    lengths = torch.tensor([len(tokens) for tokens in texts])
    # A sentence encoder's tokens all lean towards their mean. Taking half of it away brings out each one's own part.
    tokens = torch.cat([tokens - tokens.mean(0) / 2 for tokens in texts]).float() - head["centre"]
    hidden = functional.linear(_GAIN * _dropout(tokens, 0.1, random), head["token"], head["token_bias"]).relu()
    pooled = torch.cat([torch.segment_reduce(hidden, how, lengths=lengths) for how in ("mean", "max")], dim=1)
    vectors = functional.linear(_dropout(pooled, 0.2, random), head["text"])
    return functional.normalize(vectors) @ functional.normalize(head["entries"]).T


def fit_head(
    texts: Sequence[Tensor], labels: Tensor, entries: int, on_step: Callable[[float, float], None] | None = None
) -> Head:
    """`labels` [texts] holds each text's entry, or `NO_ENTRY`."""
    random = torch.Generator().manual_seed(0)

    def matrix(rows: int, columns: int) -> Tensor:
        return torch.randn(rows, columns, generator=random) / (3 * columns) ** 0.5

    head = {
        "token": matrix(_HIDDEN, texts[0].shape[1]),
        "token_bias": torch.zeros(_HIDDEN),
        "text": matrix(_WIDTH, 2 * _HIDDEN),
        "entries": matrix(entries, _WIDTH),
    }
    weights = [tensor.requires_grad_() for tensor in head.values()]
    head["centre"] = torch.stack([tokens.float().mean(0) for tokens in texts]).mean(0) / 2
    targets = labels.where(labels != NO_ENTRY, entries)

    def loss_of(rows: list[int]) -> Tensor:
        scores = functional.pad(cosines(head, [texts[row] for row in rows], random), (0, 1), value=_NO_ENTRY_COSINE)
        margins = _MARGIN * functional.one_hot(targets[rows], entries + 1)
        return functional.cross_entropy(_SCALE * (scores - margins), targets[rows])

    epochs = max(_EPOCHS, _FEWEST_STEPS * _BATCH // len(texts))
    batches = shuffled_batches(range(len(texts)), _BATCH, epochs)
    train(weights, batches, loss_of, 2e-3, on_step)
    return {name: tensor.detach() for name, tensor in head.items()}


def _dropout(values: Tensor, share: float, random: torch.Generator | None) -> Tensor:
    return values * (torch.rand(values.shape, generator=random) > share) / (1 - share) if random else values
