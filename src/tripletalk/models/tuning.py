"""Fine-tuning a generator's adapter on prompts and replies."""

import math
import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from tripletalk.models import lora
from tripletalk.models.generator import Adapted, Exchange, Generator
from tripletalk.models.packing import rows_of
from tripletalk.models.training import train

Lesson = TypeVar("Lesson")

# For an adapter that starts from nothing.
FIRST_RATE = 1.5e-3

_STEP_TOKENS = 352
_BELIEFS = 16
_NO_SURPRISE = 0.03
_SHARES = (1.0, 0.75, 0.5, 0.3, 0.1)
# In loss per token: half of what the gate allows, since another sample will judge.
_FORGETTING = 0.025


def steps_of(lessons: Sequence[Lesson], tokens: Callable[[Lesson], int], seed: int = 0) -> list[list[Lesson]]:
    """One shuffled pass, cut into steps of about the same number of tokens."""
    return list(rows_of(random.Random(seed).sample(list(lessons), len(lessons)), tokens, _STEP_TOKENS))


def tune(
    generator: Generator,
    start: lora.Adapter,
    exchanges: Sequence[Exchange],
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
    seed: int = 0,
) -> lora.Adapter:
    """One shuffled pass over the exchanges. `start` is left as it is."""
    adapter = lora.for_training(start, generator.hardware.device)
    steps = steps_of(exchanges, lambda exchange: exchange.tokens, seed)
    train(adapter.values(), steps, lambda row: _loss(Adapted(generator, adapter, True), row), rate, on_step)
    return {name: tensor.detach() for name, tensor in adapter.items()}


def _loss(model: Adapted, exchanges: Sequence[Exchange]) -> Tensor:
    targets = [exchange.beliefs or _certain(exchange.reply) for exchange in exchanges]
    predicted = model.logits(model.reply_states(exchanges)).log_softmax(1)
    tokens, shares = (torch.cat(column).to(predicted.device) for column in zip(*targets, strict=True))
    return -(predicted.gather(1, tokens).float() * shares).sum(1).mean()


def _certain(reply: list[int]) -> tuple[Tensor, Tensor]:
    return torch.tensor(reply)[:, None].expand(-1, _BELIEFS), torch.eye(1, _BELIEFS).expand(len(reply), -1)


@torch.no_grad()
def as_believed(model: Adapted, exchanges: Sequence[Exchange], trust: float) -> list[Exchange]:
    """Where a token is no surprise, the share `trust` of its target is what the model predicts there now.

    A template's one wording would otherwise crowd out the others that the model learned from people.
    """
    believed = []
    for row in rows_of(exchanges, lambda exchange: exchange.tokens):
        written = torch.tensor([token for exchange in row for token in exchange.reply])[:, None]
        best, likeliest = (x.cpu() for x in model.logits(model.reply_states(row)).topk(_BELIEFS - 1))
        shares = best.float().softmax(1)
        kept = trust * ((shares * (likeliest == written)).sum(1, keepdim=True) > _NO_SURPRISE)
        columns = torch.cat([written, likeliest], 1), torch.cat([1 - kept, kept * shares], 1)
        beliefs = zip(*(column.split([len(exchange.reply) for exchange in row]) for column in columns), strict=True)
        believed += [exchange._replace(beliefs=own) for exchange, own in zip(row, beliefs, strict=True)]
    return believed


@torch.no_grad()
def best_blend(
    generator: Generator,
    start: lora.Adapter,
    tuned: lora.Adapter,
    new: Sequence[Exchange],
    old: Sequence[Exchange] = (),
) -> lora.Adapter:
    """Step back towards `start` until little of the `old` is forgotten, and on while that helps on the `new`.

    Neither was trained on. When little is new, a short pass adds more noise than it learns.
    """

    def loss(adapter: lora.Adapter, exchanges: Sequence[Exchange]) -> float:
        return Adapted(generator, adapter).token_losses(exchanges).mean().item() if exchanges else 0.0

    best, lowest, allowed = tuned, math.inf, loss(start, old) + _FORGETTING
    for share in _SHARES:
        blend = {name: start[name].to(tensor.device).lerp(tensor, share) for name, tensor in tuned.items()}
        if lowest == math.inf and share != _SHARES[-1] and loss(blend, old) > allowed:
            continue
        if not (reached := loss(blend, new)) < lowest:
            break
        best, lowest = blend, reached
    return best
