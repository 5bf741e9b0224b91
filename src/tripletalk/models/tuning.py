"""Fine-tuning a generator's adapter on prompts and replies."""

import random
from collections.abc import Callable, Sequence

from tripletalk.models import lora
from tripletalk.models.generator import Generator
from tripletalk.models.packing import rows_of
from tripletalk.models.training import train

_STEP_TOKENS = 352


def tune(
    generator: Generator,
    start: lora.Adapter,
    pairs: Sequence[tuple[str, str]],
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
    seed: int = 0,
) -> lora.Adapter:
    """One shuffled pass over the pairs, `start` is left as it is."""
    adapter = lora.for_training(start, generator.hardware.device)
    exchanges = [generator.exchange(*pair) for pair in random.Random(seed).sample(list(pairs), len(pairs))]
    rows = list(rows_of(exchanges, lambda exchange: len(exchange[0]) + len(exchange[1]) - 1, _STEP_TOKENS))
    train(adapter.values(), rows, lambda row: generator.token_losses(adapter, row).mean(), rate, on_step)
    return {name: tensor.detach() for name, tensor in adapter.items()}
