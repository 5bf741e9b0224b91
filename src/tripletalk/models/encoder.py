"""The multilingual sentence encoder."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from tripletalk.core.errors import InvalidInput
from tripletalk.models import lora
from tripletalk.models.checkpoint import Checkpoint, family_of
from tripletalk.models.hardware import Hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.packing import layout, rows_of
from tripletalk.models.stack import Stack

LONGEST = 128

_ROWS_A_MAPPING = 1000


class Encoded(NamedTuple):
    """`vector` [width] is the unit-length mean of `tokens` [n, width]. Both are fp32, on the CPU."""

    vector: Tensor
    tokens: Tensor


class _Words:
    """The word table is most of the file, and a page once read stays in memory. So the mapping is renewed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._table, self._read = folder, torch.zeros(0), _ROWS_A_MAPPING

    def __call__(self, ids: list[int]) -> Tensor:
        if self._read >= _ROWS_A_MAPPING:
            file = Checkpoint(self._folder)
            self._table, self._read = file.table(file.family.words), 0
        self._read += len(ids)
        return self._table[torch.tensor(ids)]


class Encoder:
    """Thread-safe. Gradients reach an adapter made by `lora.new_adapter(encoder.shapes)`."""

    def __init__(self, name: str, hardware: Hardware) -> None:
        self._folder = model_folder(name)
        if not family_of(self._folder):
            raise InvalidInput(f"TRIPLETALK_ENCODER_MODEL is {name!r}, which is not a BERT encoder in safetensors.")
        self.name, self.hardware = name, hardware._replace(int8=False)
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST)
        self._body = Stack(self._folder, self.hardware, predicts=False)
        self._words = _Words(self._folder)
        self.shapes, self.width = self._body.shapes, self._body.words.shape[1]

    def merged(self, adapter: lora.Adapter) -> "Encoder":
        """With the adapter built into its weights, where it costs no time."""
        twin = copy.copy(self)
        twin._body = Stack(self._folder, self.hardware, predicts=False, merged=adapter)
        return twin

    def encode(self, texts: Sequence[str], adapter: lora.Adapter | None = None) -> list[Encoded]:
        """Texts are cut to `LONGEST` tokens."""
        sequences = [self._tokenizer.encode(text).ids for text in texts]
        deltas = self._body.deltas(adapter) if adapter else []
        return [encoded for row in rows_of(sequences, len) for encoded in self._encode_row(row, deltas)]

    def vectors(self, texts: Sequence[str], adapter: lora.Adapter | None = None) -> Tensor:
        """Unit vectors [texts, width]."""
        blocks = [
            torch.stack([encoded.vector for encoded in self.encode(texts[start : start + 512], adapter)])
            for start in range(0, len(texts), 512)
        ]
        return torch.cat(blocks) if blocks else torch.zeros(0, self.width)

    def word_means(self, texts: Sequence[str]) -> Tensor:
        """Unit means [texts, width] of the words' embeddings, which ignore order and context."""
        means = [self._words(self._tokenizer.encode(text).ids).float().mean(0) for text in texts]
        return functional.normalize(torch.stack(means))

    def _encode_row(self, row: list[list[int]], deltas: list[lora.Delta]) -> list[Encoded]:
        lengths = [len(ids) for ids in row]
        owners, positions = layout(lengths)
        embedded = self._words([token for sequence in row for token in sequence])
        visible = owners[:, None] == owners if len(row) > 1 else None
        states = self._body.states(embedded, positions, visible, deltas).float().cpu()
        return [Encoded(functional.normalize(tokens.mean(0), dim=0), tokens) for tokens in states.split(lengths)]
