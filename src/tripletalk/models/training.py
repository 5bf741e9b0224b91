"""The one training loop. Adapters and heads differ only in their batches and their loss."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from tripletalk.core.errors import TripletalkError

Batch = TypeVar("Batch")
Item = TypeVar("Item")


class Diverged(TripletalkError):
    code = "diverged"


def train(
    parameters: Iterable[Tensor],
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
    weight_decay: float = 0.0,
) -> list[float]:
    """Take one AdamW step per batch and return the losses. The rate warms up, then falls to zero.

    `on_step` gets the share done and the loss, and may raise to stop the training.
    """
    parameters = list(parameters)
    optimizer = torch.optim.AdamW(parameters, lr=rate, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)
    warm_up = max(1, len(batches) // 20)
    losses = []
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / warm_up, 1 - step / len(batches))
        loss = loss_of(batch)
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise Diverged(f"Training stopped: the loss was {losses[-1]} at step {step + 1} of {len(batches)}.")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        if on_step:
            on_step((step + 1) / len(batches), losses[-1])
    return losses


def shuffled_batches(items: Sequence[Item], size: int, epochs: int = 1, seed: int = 0) -> list[list[Item]]:
    shuffler = random.Random(seed)
    batches = []
    for _ in range(epochs):
        order = shuffler.sample(list(items), len(items))
        batches += [order[start : start + size] for start in range(0, len(order), size)]
    return batches
