"""A memory of replies: soft clusters of messages, each with the mean of its replies, as a prefix to attend to."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models import lora
from tripletalk.models.generator import Adapted, Exchange, Generator
from tripletalk.models.speaker import prefixed
from tripletalk.models.training import train
from tripletalk.models.tuning import steps_of

_PREFIX = 2
_START_WIDTH = 0.25
# One lesson in this many gives the generator the reply's own vector to decode: the autoencoder.
_RECONSTRUCT_EVERY = 8


class MemoryShape(NamedTuple):
    """`hard` keeps the k-means centres fixed, and gives each message to the nearest."""

    clusters: int = 32
    orthogonality: float = 1.0
    hard: bool = False


def has_memory(adapter: lora.Adapter) -> bool:
    return "memory.centres" in adapter


def memberships(adapter: lora.Adapter, messages: Tensor) -> Tensor:
    """[messages, clusters], from Gaussian radial-basis units. Each row sums to one."""
    centres = adapter["memory.centres"]
    distances = (messages.to(centres)[:, None] - centres).square().sum(2)
    return (-distances / (2 * adapter["memory.log_widths"].exp().square())).softmax(1)


def prefixes(adapter: lora.Adapter, messages: Tensor) -> Tensor:
    """[messages, 2, width]: the mix of the centres, and the mix of the reply memories."""
    shares = memberships(adapter, messages)
    return torch.stack([shares @ adapter["memory.centres"], shares @ adapter["memory.replies"]], dim=1)


def tune_with_memory(
    generator: Generator,
    start: lora.Adapter,
    exchanges: Sequence[Exchange],
    messages: Tensor,
    replies: Tensor,
    shape: MemoryShape,
    epochs: int,
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
) -> lora.Adapter:
    """`messages` and `replies` are the encoder's vectors [exchanges, width]. `start` takes cues of that width."""
    from scipy.cluster.vq import kmeans2  # serving never needs it

    device = generator.hardware.device
    centres, _ = kmeans2(messages.double().numpy(), shape.clusters, minit="++", seed=0)
    clusters = {
        "memory.centres": torch.from_numpy(centres).float().to(device),
        "memory.log_widths": torch.full(
            (shape.clusters,), math.log(0.01 if shape.hard else _START_WIDTH), device=device
        ),
    }
    learned = lora.for_training(
        {**start, "coder": torch.eye(replies.shape[1]), **({} if shape.hard else clusters)}, device
    )
    adapter, replies = clusters | learned, replies.to(device)

    def codes(rows: Sequence[int] | slice) -> Tensor:
        return functional.normalize(replies[rows] @ adapter["coder"])

    @torch.no_grad()
    def refresh() -> None:
        shares = memberships(adapter, messages)
        adapter["memory.replies"] = shares.T @ codes(slice(None)) / shares.sum(0).clamp(min=1e-6)[:, None]

    def loss_of(step: tuple[bool, list[int]]) -> Tensor:
        opens_epoch, rows = step
        if opens_epoch:
            refresh()
        mixes = prefixes(adapter, messages[rows])
        lessons = []
        for place, (row, mix) in enumerate(zip(rows, mixes, strict=True), 1):
            prefix = mix if place % _RECONSTRUCT_EVERY else torch.cat([mix[:1], codes([row])])
            prompt, cues = prefixed(exchanges[row].prompt, prefix, generator.vocabulary)
            lessons.append(Exchange(prompt, exchanges[row].reply, cues))
        directions = functional.normalize(adapter["memory.centres"])
        overlap = (directions @ directions.T).triu(1).square().sum() / shape.clusters
        return Adapted(generator, adapter, True).token_losses(lessons).mean() + shape.orthogonality * overlap

    passes = (
        steps_of(range(len(exchanges)), lambda row: exchanges[row].tokens + _PREFIX, seed) for seed in range(epochs)
    )
    steps = [(not index, rows) for steps in passes for index, rows in enumerate(steps)]
    train(learned.values(), steps, loss_of, rate, on_step)
    refresh()
    return {name: tensor.detach() for name, tensor in adapter.items() if name != "coder"}
