"""A GPT-2 or BERT checkpoint, read in place from its safetensors file."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

_WEIGHTS = "model.safetensors"


class Family(NamedTuple):
    """What an architecture calls its parts. A block's `linears` are attention in and out, then its MLP's."""

    words: str
    positions: str
    outer_norm: str
    block: str
    linears: tuple[tuple[str, ...], ...]
    norms: tuple[str, str]
    norms_first: bool
    sizes: tuple[str, str, str]
    usual: dict[str, Any]


_FAMILIES = {
    "gpt2": Family(
        "wte",
        "wpe",
        "ln_f",
        "h",
        (("attn.c_attn",), ("attn.c_proj",), ("mlp.c_fc",), ("mlp.c_proj",)),
        ("ln_1", "ln_2"),
        True,
        ("n_layer", "n_head", "layer_norm_epsilon"),
        {"activation_function": "gelu_new", "scale_attn_weights": True, "scale_attn_by_inverse_layer_idx": False},
    ),
    "bert": Family(
        "embeddings.word_embeddings",
        "embeddings.position_embeddings",
        "embeddings.LayerNorm",
        "encoder.layer",
        (
            ("attention.self.query", "attention.self.key", "attention.self.value"),
            ("attention.output.dense",),
            ("intermediate.dense",),
            ("output.dense",),
        ),
        ("attention.output.LayerNorm", "output.LayerNorm"),
        False,
        ("num_hidden_layers", "num_attention_heads", "layer_norm_eps"),
        {"hidden_act": "gelu", "position_embedding_type": "absolute"},
    ),
}


def family_of(folder: Path) -> Family | None:
    """None for any other architecture, an unusual variant, or weights in several files."""
    config = json.loads((folder / "config.json").read_bytes())
    family = _FAMILIES.get(config.get("model_type"))
    usual = family and all(config.get(key, value) == value for key, value in family.usual.items())
    return family if usual and config.get("tie_word_embeddings", True) and (folder / _WEIGHTS).exists() else None


class Checkpoint:
    """Its tensors map the file. A page takes memory once it is read, and until the last of them is dropped."""

    def __init__(self, folder: Path) -> None:
        family, config = family_of(folder), json.loads((folder / "config.json").read_bytes())
        assert family
        self.family = family
        self.depth, self.heads, self.epsilon = (config[key] for key in family.sizes)
        self.tensors = {_plain(name): tensor for name, tensor in load_file(folder / _WEIGHTS).items()}

    def table(self, name: str) -> Tensor:
        return self.tensors[f"{name}.weight"]

    def linear(self, name: str) -> tuple[Tensor, Tensor]:
        """The weight as [outputs, inputs], and the bias."""
        weight = self.tensors[f"{name}.weight"].float()
        return weight.T if self.family.norms_first else weight, self.tensors[f"{name}.bias"].float()

    def norm(self, name: str, device: torch.device, dtype: torch.dtype) -> tuple[Tensor, ...]:
        return tuple(self.tensors[f"{name}.{part}"].to(device, dtype, copy=True) for part in ("weight", "bias"))


def _plain(name: str) -> str:
    return re.sub(r"^(transformer|bert)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias")
