"""The forward pass of GPT-2 and BERT. A reply is a few short passes, so each call from Python counts."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models.attention import Attention
from tripletalk.models.checkpoint import Checkpoint
from tripletalk.models.hardware import Hardware
from tripletalk.models.linear import Linear, frozen_linear
from tripletalk.models.lora import Adapter, Delta, delta_of

_PREDICTIONS = "cls.predictions"
_SPARE_TOKENS = 48


class Cache:
    """Keys and values [blocks, 2, heads, room, head width], written in place."""

    def __init__(self) -> None:
        self.memory: Tensor | None = None
        self.length = 0

    def grow(self, tokens: int, blocks: int, heads: int, like: Tensor) -> Tensor:
        """The filled part, ending with room for `tokens` more."""
        old, filled, self.length = self.memory, self.length, self.length + tokens
        if self.memory is None or self.length > self.memory.shape[3]:
            room = self.length * 3 // 2 + _SPARE_TOKENS
            self.memory = like.new_empty(blocks, 2, heads, room, like.shape[1] // heads)
            if old is not None:
                self.memory[:, :, :, :filled] = old[:, :, :, :filled]
        return self.memory[:, :, :, : self.length]


class Stack:
    """A `Body`. With `predicts`, its states are ready for the output layer. A `merged` adapter is built in."""

    def __init__(self, folder: Path, hardware: Hardware, predicts: bool, merged: Adapter | None = None) -> None:
        # A mapping of its own, so that only the rows in use take memory.
        tables, file = Checkpoint(folder), Checkpoint(folder)
        family, self._hardware = file.family, hardware
        self.int8, self.dtype = hardware.int8, torch.float32 if hardware.int8 else hardware.dtype
        self.words = self.outputs = tables.table(family.words)
        self.mean_output = file.table(family.words).float().mean(0) if predicts else torch.zeros(0)
        self.offsets = tables.tensors.get(f"{_PREDICTIONS}.bias", torch.zeros(len(self.words))).float()
        self._heads, self._epsilon, self._norms_first = file.heads, file.epsilon, family.norms_first
        segment = file.tensors.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0]
        self._positions = (file.table(family.positions) + segment).to(hardware.device, self.dtype)

        blocks = [f"{family.block}.{index}" for index in range(file.depth)]
        linears = [[f"{block}.{name}" for name in names] for block in blocks for names in family.linears]
        norms = [*(f"{block}.{name}" for block in blocks for name in family.norms), family.outer_norm]
        self._depth, self._transforms = file.depth, predicts and not family.norms_first
        if self._transforms:
            linears.append([f"{_PREDICTIONS}.transform.dense"])
            norms.append(f"{_PREDICTIONS}.transform.LayerNorm")
        self._norms = [file.norm(name, hardware.device, self.dtype) for name in norms]
        self.shapes: list[tuple[int, int]] = []
        self._joined: list[range] = []
        self._linears = [self._join([file.linear(name) for name in names], merged) for names in linears]

    def _join(self, parts: list[tuple[Tensor, Tensor]], merged: Adapter | None) -> Linear:
        layers = range(len(self.shapes), len(self.shapes) + len(parts))
        self._joined.append(layers)
        self.shapes += [(weight.shape[0], weight.shape[1]) for weight, _ in parts]
        weight, bias = (torch.cat(column) for column in zip(*parts, strict=True))
        if merged:
            down, up = delta_of(merged, layers, weight.device, weight.dtype)
            weight.addmm_(up.T, down.T)
        return frozen_linear(weight, bias, self._hardware)

    def deltas(self, adapter: Adapter) -> list[Delta]:
        return [delta_of(adapter, layers, self._hardware.device, self.dtype) for layers in self._joined]

    def new_cache(self) -> Cache:
        return Cache()

    def states(
        self,
        embedded: Tensor,
        positions: Tensor,
        visible: Tensor | None,
        deltas: Sequence[Delta] = (),
        wanted: Tensor | None = None,
        cache: Cache | None = None,
    ) -> Tensor:
        def linear(index: int, x: Tensor) -> Tensor:
            y = self._linears[index](x)
            return y.addmm_(x @ deltas[index][0], deltas[index][1]) if deltas else y

        def norm(index: int, x: Tensor) -> Tensor:
            return torch.layer_norm(x, x.shape[1:], self._norms[index][0], self._norms[index][1], self._epsilon)

        first, outer, tokens = self._norms_first, 2 * self._depth, len(embedded)
        x = _padded(embedded.to(self._hardware.device, self.dtype) + self._positions[positions])
        x = x if first else norm(outer, x)
        attend = Attention(visible, self._heads, x, exact=self.int8)
        memory = cache.grow(tokens, self._depth, self._heads, x) if cache else None
        for block in range(self._depth):
            joined = linear(4 * block, norm(2 * block, x) if first else x)
            parts = joined.view(len(x), 3, self._heads, -1).permute(1, 2, 0, 3)  # [3, heads, rows, head width]
            if memory is None:
                queries, keys, values = parts.unbind()
                keys, values = keys[:, :tokens], values[:, :tokens]
            else:
                remembered = memory[block]
                remembered[:, :, -tokens:] = parts[1:, :, :tokens]
                queries, (keys, values) = parts[0], remembered.unbind()
            attended = attend(queries, keys, values)
            if wanted is not None and block == self._depth - 1:
                x, attended = _padded(x[wanted]), _padded(attended[wanted])
            x = x + linear(4 * block + 1, attended)
            x = x if first else norm(2 * block, x)
            # GPT-2's GELU approximates this one to within 0.0005, and takes six times as long in torch.
            hidden = functional.gelu(linear(4 * block + 2, norm(2 * block + 1, x) if first else x))
            x = x + linear(4 * block + 3, hidden)
            x = x if first else norm(2 * block + 1, x)
        if first:
            x = norm(outer, x)
        elif self._transforms:
            x = norm(-1, functional.gelu(linear(-1, x)))
        return x[: tokens if wanted is None else len(wanted)]


def _padded(rows: Tensor) -> Tensor:
    """oneDNN compiles and keeps megabytes of kernels for each number of rows. Under four, sums change their order."""
    step = 4 if len(rows) < 48 else 16
    return functional.pad(rows, (0, 0, 0, -len(rows) % step))
