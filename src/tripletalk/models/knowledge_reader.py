"""Descriptions as knowledge: an entity's vector at its mention, and attention over the sentences in play."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models import lora
from tripletalk.models.decoding import Job
from tripletalk.models.generator import Adapted, Exchange, Generator
from tripletalk.models.training import shuffled_batches, train
from tripletalk.models.tuning import steps_of

_KEYS = 16
_HIDDEN = 32


class Scene(NamedTuple):
    """An exchange whose cues are its entities' vectors, and what the reader may attend to.

    `vectors` [rows, width] and `signs` [rows, signs] hold the sentences that can be quoted, then the entities.
    `quoted` is the sentence that the reply drew on, where that is known.
    """

    exchange: Exchange
    vectors: Tensor
    signs: Tensor
    sentences: int
    quoted: int | None = None


def with_reader(generator: Generator, adapter: lora.Adapter, scene: Scene) -> lora.Adapter:
    """The adapter with new parts for scenes of this shape. They change nothing yet."""
    width, signs = scene.vectors.shape[1], scene.signs.shape[1]
    noise = partial(torch.randn, generator=torch.Generator().manual_seed(0))
    return {
        "reader.query": torch.zeros(_KEYS, generator.width),
        "reader.key": noise(_KEYS, width),
        "reader.signs": noise(_HIDDEN, signs) / signs**0.5,
        "reader.weigh": torch.zeros(_HIDDEN),
        "reader.value": noise(_HIDDEN, width),
        "reader.output": torch.zeros(generator.width, _HIDDEN),
        **generator.extended(adapter, width),
    }


def attention(tensors: lora.Adapter, states: Tensor, scene: Scene) -> Tensor:
    """Logits [states, rows]: how each state fits each vector, plus what the row's signs say by themselves."""
    queries = functional.normalize(states) @ tensors["reader.query"].T
    by_signs = functional.gelu(scene.signs.to(states) @ tensors["reader.signs"].T) @ tensors["reader.weigh"]
    return queries @ (scene.vectors.to(states) @ tensors["reader.key"].T).T + by_signs


def read(tensors: lora.Adapter, scene: Scene, states: Tensor) -> Tensor:
    """The states, with what they attend to added."""
    attended = attention(tensors, states, scene).softmax(1) @ scene.vectors.to(states)
    return states + attended @ tensors["reader.value"].T @ tensors["reader.output"].T


def job_for(model: Adapted, scene: Scene) -> Job:
    return Job(scene.exchange.prompt, cues=scene.exchange.cues, read=partial(read, model.tensors, scene))


@torch.no_grad()
def opening_states(model: Adapted, scenes: Sequence[Scene]) -> Tensor:
    """[scenes, width]: the state in which each reply begins."""
    return model.reply_states([scene.exchange._replace(reply=[model.vocabulary.end]) for scene in scenes])


@torch.no_grad()
def sentence_weights(model: Adapted, scenes: Sequence[Scene]) -> list[Tensor]:
    """For each scene, the probability that each sentence is the one to quote."""
    return [
        attention(model.tensors, state[None], scene)[0, : scene.sentences].softmax(0).cpu()
        for state, scene in zip(opening_states(model, scenes), scenes, strict=True)
    ]


def tune_reader(
    generator: Generator,
    start: lora.Adapter,
    scenes: Sequence[Scene],
    rate: float,
    on_step: Callable[[float, float], None] | None = None,
) -> lora.Adapter:
    """In stages: the choice of sentence alone, then all the new parts, then those together with the adapter."""
    adapter = lora.for_training(with_reader(generator, start, scenes[0]), generator.hardware.device)
    choosing = [adapter[f"reader.{name}"] for name in ("signs", "weigh")]
    new_parts = [tensor for name, tensor in adapter.items() if name.startswith(("reader.", "cues."))]

    def choice_loss(state: Tensor, scene: Scene) -> Tensor:
        return -attention(adapter, state[None], scene)[0, : scene.sentences].log_softmax(0)[scene.quoted]

    def loss_of(batch: list[Scene]) -> Tensor:
        model, exchanges = Adapted(generator, adapter, True), [scene.exchange for scene in batch]
        shares = list(zip(batch, model.reply_states(exchanges).split([len(e.reply) for e in exchanges]), strict=True))
        losses = model.token_losses(exchanges, torch.cat([read(adapter, scene, states) for scene, states in shares]))
        choices = [choice_loss(states[0], scene) for scene, states in shares if scene.quoted is not None]
        return losses.mean() + sum(choices) / len(batch)

    # The query starts at zero, so this stage needs no pass through the generator.
    nothing = torch.zeros(generator.width, device=generator.hardware.device)
    labelled = shuffled_batches([scene for scene in scenes if scene.quoted is not None], 32, 12)
    train(choosing, labelled, lambda batch: torch.stack([choice_loss(nothing, one) for one in batch]).mean(), 3e-2)
    first = steps_of(scenes, lambda scene: scene.exchange.tokens, 1)
    train(
        new_parts,
        first[: len(first) // 4 + 1],
        loss_of,
        2 * rate,
        on_step and (lambda done, loss: on_step(done / 5, loss)),
    )
    for tensor in adapter.values():
        tensor.grad = None
    second = steps_of(scenes, lambda scene: scene.exchange.tokens)
    train(adapter.values(), second, loss_of, rate, on_step and (lambda done, loss: on_step(0.2 + 0.8 * done, loss)))
    return {name: tensor.detach() for name, tensor in adapter.items()}
