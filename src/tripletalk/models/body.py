"""What the generator and the encoder need of a frozen transformer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from torch import Tensor

from tripletalk.models.checkpoint import family_of
from tripletalk.models.hardware import Hardware
from tripletalk.models.lora import Adapter, Delta
from tripletalk.models.stack import Stack


class Body(Protocol):
    """`words` [vocabulary, width] embed tokens. `outputs` [vocabulary, width] and `offsets` turn states into logits.

    Logits are centred with `mean_output`: GPT-2's lie near -100, where bf16 counts in halves. `shapes` are the
    (outputs, inputs) of the layers that an adapter changes.
    """

    words: Tensor
    outputs: Tensor
    mean_output: Tensor
    offsets: Tensor
    shapes: list[tuple[int, int]]
    int8: bool

    def deltas(self, adapter: Adapter) -> list[Delta]: ...

    def new_cache(self) -> Any: ...

    def states(
        self,
        embedded: Tensor,
        positions: Tensor,
        visible: Tensor | None,
        deltas: Sequence[Delta] = (),
        wanted: Tensor | None = None,
        cache: Any = None,
    ) -> Tensor:
        """[wanted, width] for a row of n tokens. `visible` is [n, cached + n]; None lets every token see all."""


def load_decoder(folder: Path, hardware: Hardware) -> Body:
    if family_of(folder):
        return Stack(folder, hardware, predicts=True)
    from tripletalk.models.other_bodies import OtherBody  # importing transformers takes seconds

    return OtherBody(folder, hardware)
