"""Low-rank adapters over a frozen model that many versions and threads share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.pytorch_utils import Conv1D

RANK = 8

# An adapter is a plain dictionary of tensors: "3.down" [rank, in] and "3.up" [out, rank] adapt layer 3.
Adapter = dict[str, Tensor]

# Chosen per call, never set on the model, so a swap cannot reach a request that is under way.
_active: ContextVar[Adapter | None] = ContextVar("adapter", default=None)


@contextmanager
def using(adapter: Adapter | None) -> Iterator[None]:
    token = _active.set(adapter)
    try:
        yield
    finally:
        _active.reset(token)


class FrozenLinear(nn.Module):
    """A linear layer that is never trained itself, plus the active adapter's part for it.

    Unless gradients must pass through it, the weight is kept in oneDNN's blocked layout, which halves the
    time for a few tokens.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, trainable: bool, name: str = "") -> None:
        super().__init__()
        self.outputs, self.inputs = weight.shape
        self.keys = (f"{name}.down", f"{name}.up")
        self.packed = not trainable and weight.is_cpu and torch.backends.mkldnn.is_available()
        weight = weight.detach().contiguous()
        self.matrix = torch.ops.mkldnn._reorder_linear_weight(weight, 32) if self.packed else weight
        self.offset = None if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        if self.packed:
            y = torch.ops.mkldnn._linear_pointwise.default(x, self.matrix, self.offset, "none", [], "")
        else:
            y = functional.linear(x, self.matrix, self.offset)
        adapter = _active.get()
        if adapter is None or self.keys[0] not in adapter:
            return y
        down, up = adapter[self.keys[0]], adapter[self.keys[1]]
        if down.dtype != x.dtype:  # fp32 while it trains
            down, up = down.to(x.dtype), up.to(x.dtype)
        return y + functional.linear(functional.linear(x, down), up)


def freeze(model: nn.Module, trainable: bool) -> list[FrozenLinear]:
    """Make every linear layer adaptable, and return them in order. `trainable` lets an adapter be trained."""
    model.requires_grad_(False).eval()
    layers: list[FrozenLinear] = []
    for path in [path for path, module in model.named_modules() if isinstance(module, nn.Linear | Conv1D)]:
        module = model.get_submodule(path)
        assert isinstance(module, nn.Linear | Conv1D)
        weight = module.weight.T if isinstance(module, Conv1D) else module.weight
        layers.append(FrozenLinear(weight, module.bias, trainable, str(len(layers))))
        model.set_submodule(path, layers[-1])
    return layers


def new_adapter(layers: list[FrozenLinear], seed: int = 0, rank: int = RANK) -> Adapter:
    """An adapter that changes nothing yet."""
    random = torch.Generator().manual_seed(seed)
    adapter = {}
    for layer in layers:
        adapter[layer.keys[0]] = torch.randn(rank, layer.inputs, generator=random) / layer.inputs**0.5
        adapter[layer.keys[1]] = torch.zeros(layer.outputs, rank)
    return adapter


def for_training(adapter: Adapter, device: torch.device) -> Adapter:
    return {
        name: tensor.detach().to(device, torch.float32, copy=True).requires_grad_() for name, tensor in adapter.items()
    }


def for_serving(adapter: Adapter, device: torch.device, dtype: torch.dtype) -> Adapter:
    return {name: tensor.detach().to(device, dtype) for name, tensor in adapter.items()}
