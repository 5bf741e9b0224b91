"""Fine-tuning a generator's adapter on prompts and replies."""

import math
import random
from collections.abc import Callable, Sequence

import torch

from tripletalk.models import lora
from tripletalk.models.generator import Generator
from tripletalk.models.packing import rows_of
from tripletalk.models.training import train

_STEP_TOKENS = 352
_SHARES = (1.0, 0.6, 0.3, 0.1)


def tune(
    generator: Generator,
    start: lora.Adapter,
    pairs: Sequence[tuple[str, str]],
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
    seed: int = 0,
) -> lora.Adapter:
    """One shuffled pass over the pairs. `start` is left as it is."""
    adapter = lora.for_training(start, generator.hardware.device)
    exchanges = [generator.exchange(*pair) for pair in random.Random(seed).sample(list(pairs), len(pairs))]
    rows = list(rows_of(exchanges, lambda exchange: len(exchange[0]) + len(exchange[1]) - 1, _STEP_TOKENS))
    train(adapter.values(), rows, lambda row: generator.token_losses(adapter, row).mean(), rate, on_step)
    return {name: tensor.detach() for name, tensor in adapter.items()}


@torch.no_grad()
def best_blend(
    generator: Generator, start: lora.Adapter, tuned: lora.Adapter, pairs: Sequence[tuple[str, str]]
) -> lora.Adapter:
    """Step back towards `start` while that lowers the loss on unseen pairs.

    When little is new, a short pass adds more noise than it learns.
    """
    exchanges = [generator.exchange(*pair) for pair in pairs]
    best, lowest = tuned, math.inf
    for share in _SHARES if exchanges else ():
        blend = {name: start[name].to(tensor.device).lerp(tensor, share) for name, tensor in tuned.items()}
        loss = generator.token_losses(blend, exchanges).mean().item()
        if not loss < lowest:
            break
        best, lowest = blend, loss
    return best
