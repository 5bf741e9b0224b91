"""Several sequences in one row, so that no work is spent on padding."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor

Item = TypeVar("Item")

# Attention grows with the square of a row. Up to here it stays small beside the linear layers.
ROW_TOKENS = 192


def rows_of(items: Sequence[Item], length: Callable[[Item], int], most: int = ROW_TOKENS) -> Iterator[list[Item]]:
    """The items in order, cut into rows of at most `most` tokens. A longer item has a row to itself."""
    row: list[Item] = []
    tokens = 0
    for item in items:
        if row and tokens + length(item) > most:
            yield row
            row, tokens = [], 0
        row.append(item)
        tokens += length(item)
    if row:
        yield row


def layout(lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
    """For each token of a row: the sequence that owns it, and its position there."""
    owners = [owner for owner, length in enumerate(lengths) for _ in range(length)]
    return torch.tensor(owners), torch.tensor([position for length in lengths for position in range(length)])


def attention_mask(visible: Tensor, like: Tensor) -> Tensor:
    """Turn `visible` [queries, keys] into an additive mask [1, 1, queries, keys] of the type and device of `like`."""
    hidden = torch.finfo(like.dtype).min
    return torch.full(visible.shape, hidden, dtype=like.dtype).masked_fill_(visible, 0).to(like.device)[None, None]
