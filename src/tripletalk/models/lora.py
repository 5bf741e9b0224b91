"""Low-rank adapters over a frozen model that many versions and threads share."""

from collections.abc import Sequence

import torch
from torch import Tensor

RANK = 8

# An adapter is a plain dictionary of tensors: "3.down" [rank, in] and "3.up" [out, rank] adapt layer 3.
Adapter = dict[str, Tensor]
# What an adapter adds to one layer: `x @ down @ up`.
Delta = tuple[Tensor, Tensor]


def new_adapter(shapes: Sequence[tuple[int, int]], seed: int = 0, rank: int = RANK) -> Adapter:
    """An adapter that changes nothing yet, for layers of these (outputs, inputs)."""
    random = torch.Generator().manual_seed(seed)
    adapter = {}
    for index, (outputs, inputs) in enumerate(shapes):
        adapter[f"{index}.down"] = torch.randn(rank, inputs, generator=random) / inputs**0.5
        adapter[f"{index}.up"] = torch.zeros(outputs, rank)
    return adapter


def delta_of(adapter: Adapter, layers: Sequence[int], device: torch.device, dtype: torch.dtype) -> Delta:
    """For layers that read one input and have been joined into one."""
    downs, ups = ([adapter[f"{layer}.{side}"] for layer in layers] for side in ("down", "up"))
    down, up = (downs[0], ups[0]) if len(layers) == 1 else (torch.cat(downs), torch.block_diag(*ups))
    return down.to(device, dtype).T, up.to(device, dtype).T.contiguous()


def for_training(adapter: Adapter, device: torch.device) -> Adapter:
    return {
        name: tensor.detach().to(device, torch.float32, copy=True).requires_grad_() for name, tensor in adapter.items()
    }
