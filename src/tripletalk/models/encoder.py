"""The multilingual sentence encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel

from tripletalk.models import lora
from tripletalk.models.hardware import Hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.packing import attention_mask, layout, rows_of

LONGEST = 128


class Encoded(NamedTuple):
    """`vector` [width] is the unit-length mean of `tokens` [n, width]. Both are fp32, on the CPU."""

    vector: Tensor
    tokens: Tensor


class Encoder:
    """Thread-safe. With `trainable`, gradients reach an adapter made by `lora.new_adapter(encoder.layers)`."""

    def __init__(self, name: str, hardware: Hardware, trainable: bool = False) -> None:
        folder = model_folder(name)
        self.name, self.hardware = name, hardware
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST)
        self._model = AutoModel.from_pretrained(
            folder, dtype=hardware.dtype, use_safetensors=True, add_pooling_layer=False
        ).to(hardware.device)
        self.layers = lora.freeze(self._model, trainable)
        self.width: int = self._model.config.hidden_size

    def encode(self, texts: Sequence[str], adapter: lora.Adapter | None = None) -> list[Encoded]:
        """Texts are cut to `LONGEST` tokens. Gradients flow only if the adapter asks for them."""
        sequences = [self._tokenizer.encode(text).ids for text in texts]
        learning = adapter is not None and any(tensor.requires_grad for tensor in adapter.values())
        with lora.using(adapter), torch.set_grad_enabled(learning and torch.is_grad_enabled()):
            return [encoded for row in rows_of(sequences, len) for encoded in self._encode_row(row)]

    def vectors(self, texts: Sequence[str], adapter: lora.Adapter | None = None) -> Tensor:
        """Unit vectors [texts, width]."""
        blocks = [
            torch.stack([encoded.vector for encoded in self.encode(texts[start : start + 512], adapter)])
            for start in range(0, len(texts), 512)
        ]
        return torch.cat(blocks) if blocks else torch.zeros(0, self.width)

    def _encode_row(self, row: list[list[int]]) -> list[Encoded]:
        device, lengths = self.hardware.device, [len(ids) for ids in row]
        owners, positions = layout(lengths)
        ids = torch.tensor([[token for sequence in row for token in sequence]], device=device)
        embedded = self._model.embeddings(
            input_ids=ids, position_ids=positions[None].to(device), token_type_ids=torch.zeros_like(ids)
        )
        mask = attention_mask(owners[:, None] == owners, embedded) if len(row) > 1 else None
        states = self._model.encoder(embedded, attention_mask=mask).last_hidden_state[0].float().cpu()
        return [Encoded(functional.normalize(tokens.mean(0), dim=0), tokens) for tokens in states.split(lengths)]
