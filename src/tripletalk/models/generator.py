"""A causal language model that reads and writes slots."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models import lora
from tripletalk.models.body import Body, load_decoder
from tripletalk.models.hardware import Hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.linear import Linear, frozen_linear
from tripletalk.models.packing import layout, rows_of
from tripletalk.models.vocabulary import Vocabulary

_CUE_RANK = 32


class Cues(NamedTuple):
    """Vectors [places, any width] from outside the model. The adapter projects them and adds them to the input."""

    places: Sequence[int]
    vectors: Tensor


class Exchange(NamedTuple):
    """A prompt and its reply as token ids. The reply is closed by the end token.

    With `beliefs`, the tokens to learn at each place of the reply are these, with these probabilities, both [reply, k].
    """

    prompt: list[int]
    reply: list[int]
    cues: Cues | None = None
    beliefs: tuple[Tensor, Tensor] | None = None

    @property
    def tokens(self) -> int:
        return len(self.prompt) + len(self.reply) - 1


class Generator:
    """One frozen base. Everything learned, the slots' embeddings included, is in an adapter."""

    def __init__(self, name: str, hardware: Hardware) -> None:
        self.name, self.hardware, self._folder = name, hardware, model_folder(name)
        self.body = load_decoder(self._folder, hardware)
        self.width = self.body.words.shape[1]
        self.vocabulary = Vocabulary(self._folder, len(self.body.outputs))

    @cached_property
    def trainable_body(self) -> Body:
        """Gradients cannot pass through int8."""
        return load_decoder(self._folder, self.hardware._replace(int8=False)) if self.body.int8 else self.body

    @cached_property
    def head(self) -> Linear:
        """Over the whole vocabulary, which replies that are served never need."""
        weight = self.body.outputs - self.body.mean_output
        return frozen_linear(weight, self.body.offsets, self.hardware._replace(int8=False))

    def new_adapter(self, seed: int = 0, cue_width: int = 0) -> lora.Adapter:
        vectors = self.body.words[self.vocabulary.stand_ins].float().cpu()
        adapter = lora.new_adapter(self.body.shapes, seed)
        adapter |= {"slots.in": vectors, "slots.out": torch.zeros_like(vectors)}
        if cue_width:
            adapter["cues.down"] = torch.randn(_CUE_RANK, cue_width, generator=torch.Generator().manual_seed(seed))
            adapter["cues.up"] = torch.zeros(self.width, _CUE_RANK)
        return adapter

    def extended(self, adapter: lora.Adapter, cue_width: int) -> lora.Adapter:
        """With untrained tensors and rows for whatever a new adapter has and this one lacks."""
        fresh = self.new_adapter(cue_width=cue_width)
        kept = {name: torch.cat([tensor, fresh[name][len(tensor) :]]) for name, tensor in adapter.items()}
        return fresh | kept

    def exchange(self, prompt: str, reply: str) -> Exchange:
        return Exchange(self.vocabulary.prompt(prompt), [*self.vocabulary.encode(reply), self.vocabulary.end])


class Adapted:
    """A generator with one adapter. Nothing is set on the base, so versions serve side by side."""

    def __init__(self, generator: Generator, adapter: lora.Adapter, training: bool = False) -> None:
        self.generator, self.vocabulary = generator, generator.vocabulary
        self.body = generator.trainable_body if training else generator.body
        self._deltas = self.body.deltas(adapter)
        device = generator.hardware.device
        self.tensors = {name: tensor.to(device) for name, tensor in adapter.items() if not name[0].isdigit()}

    def states(
        self,
        ids: Tensor,
        positions: Tensor,
        visible: Tensor,
        wanted: Tensor,
        cues: Sequence[tuple[int, Cues]] = (),
        cache: Any = None,
    ) -> Tensor:
        """[wanted, width] in fp32, for one packed row.

        `ids` and `positions` are [n], and `visible` is [n, cached + n]. `cues` come with their prompts' starts.
        """
        size, slots = self.vocabulary.size, self.tensors["slots.in"]
        words = self.body.words[ids.clamp(max=size - 1)].to(slots)
        embedded = torch.where((ids >= size)[:, None].to(slots.device), slots[(ids - size).clamp(min=0)], words)
        if cues:
            places = torch.tensor([start + place for start, own in cues for place in own.places], device=slots.device)
            vectors = torch.cat([own.vectors.to(slots) for _, own in cues])
            embedded = embedded.index_add(0, places, vectors @ self.tensors["cues.down"].T @ self.tensors["cues.up"].T)
        return self.body.states(embedded, positions, visible, self._deltas, wanted, cache).float()

    def logits(self, states: Tensor) -> Tensor:
        """[states, vocabulary + slots], in the hardware's number type."""
        words = self.generator.head(states.to(self.generator.hardware.dtype))
        return torch.cat([words, (states @ self.tensors["slots.out"].T).to(words.dtype)], dim=1)

    def scorer(self, words: Tensor | None) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
        """From states to logits [states, choices] and the choices' ids: these words, or all, and the slots."""
        slots, body = self.tensors["slots.out"], self.body
        own = torch.arange(self.vocabulary.size, self.vocabulary.size + len(slots))
        if words is None:
            return lambda states: (self.logits(states).float(), torch.arange(int(own[-1]) + 1))
        rows = torch.cat([body.outputs[words].to(slots), slots + body.mean_output.to(slots)])
        offsets, ids = functional.pad(body.offsets[words], (0, len(slots))).to(slots), torch.cat([words, own])
        return lambda states: (functional.linear(states, rows, offsets), ids)

    def reply_states(self, exchanges: Sequence[Exchange]) -> Tensor:
        """The state before every reply token, in order."""
        states = []
        for row in rows_of(exchanges, lambda exchange: exchange.tokens):
            owners, positions = layout([exchange.tokens for exchange in row])
            visible = (owners[:, None] == owners) & (positions[:, None] >= positions)
            wanted = (positions >= torch.tensor([len(exchange.prompt) - 1 for exchange in row])[owners]).nonzero()[:, 0]
            ids = torch.tensor([token for exchange in row for token in exchange.prompt + exchange.reply[:-1]])
            starts = (positions == 0).nonzero()[:, 0].tolist()
            cues = [(start, exchange.cues) for start, exchange in zip(starts, row, strict=True) if exchange.cues]
            states.append(self.states(ids, positions, visible, wanted, cues))
        return torch.cat(states)

    def token_losses(self, exchanges: Sequence[Exchange], states: Tensor | None = None) -> Tensor:
        """The negative log-likelihood of every reply token, in order. Prompt positions carry no loss."""
        states = self.reply_states(exchanges) if states is None else states
        targets = torch.tensor([token for exchange in exchanges for token in exchange.reply], device=states.device)
        blocks = zip(states.split(256), targets.split(256), strict=True)
        return torch.cat([functional.cross_entropy(self.logits(x), y, reduction="none").float() for x, y in blocks])
