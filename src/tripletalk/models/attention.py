"""Attention over a row of packed sequences."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tripletalk.models.packing import attention_mask

# Gathering a key costs as much as this many queries attending to it.
_GATHERING = 12


class Attention:
    """Made once for a pass, and used by every block. `visible` is [tokens, keys]; None lets every token see all.

    Over a whole row the work grows with its square, so where that costs more the sequences are laid side by side.
    Rows beyond the tokens are padding.
    """

    def __init__(self, visible: Tensor | None, heads: int, rows: Tensor, exact: bool) -> None:
        self._exact, self._places = exact, None
        if visible is None:
            self._mask = rows.new_zeros(())
            return
        # A sequence's tokens are neighbours that all see its first key, and its last sees all of its keys.
        lengths = visible.byte().argmax(1).unique_consecutive(return_counts=True)[1]
        seen, longest = visible[lengths.cumsum(0) - 1], int(lengths.max())
        most_seen = int(seen.sum(1).max())
        if len(lengths) * (longest + _GATHERING) * most_seen >= visible.numel():
            self._mask = rows.new_zeros(len(rows), visible.shape[1])
            self._mask[: len(visible)] = attention_mask(visible, rows)[0, 0]
            return
        queries = pad_sequence(list(torch.arange(len(visible)).split(lengths.tolist())), True, -1)
        keys = seen.byte().argsort(dim=1, descending=True, stable=True)[:, :most_seen]
        self._mask = attention_mask(visible[queries[:, :, None], keys[:, None]], rows)[0, 0].repeat(heads, 1, 1)
        back = torch.zeros(len(rows), dtype=torch.long)
        back[: len(visible)] = (queries.flatten() >= 0).nonzero()[:, 0]
        self._places = tuple(places.to(rows.device) for places in (queries.clamp(min=0), keys, back))

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """From [heads, rows or keys, head width] to [rows, width]."""
        (heads, rows, width), dtype, mask = queries.shape, queries.dtype, self._mask
        if queries.is_cpu and not queries.requires_grad:
            # For bf16, oneDNN would compile and keep a kernel for every shape.
            queries, keys, values, mask = queries.float(), keys.float(), values.float(), mask.float()
        if self._places:
            asking, asked, back = self._places
            queries, keys, values = _gathered(queries, asking), _gathered(keys, asked), _gathered(values, asked)
        # On rows this short, torch's fused attention is slower: four times, with gradients.
        weights = torch.baddbmm(mask, queries, keys.mT, alpha=width**-0.5)
        # Rounding to int8 would blow up the last bit, which in fp32 depends on what else is in the row.
        weights = weights.softmax(2, torch.float64).float() if self._exact else weights.softmax(2)
        attended = torch.bmm(weights, values).view(heads, -1, width).transpose(0, 1)
        return (attended.index_select(0, back) if self._places else attended).reshape(rows, -1).to(dtype)


def _gathered(vectors: Tensor, places: Tensor) -> Tensor:
    """[heads * sequences, places, head width]."""
    return vectors.index_select(1, places.flatten()).view(-1, places.shape[1], vectors.shape[2])
