"""The parts of a version as safetensors bytes, and the ones that ship in the package."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from tripletalk.core.errors import TripletalkError

SHIPPED = Path(__file__).with_name("shipped")


class DamagedPart(TripletalkError):
    code = "damaged_weights"


class Part(NamedTuple):
    """Tensors, and what they were trained on and for."""

    tensors: dict[str, Tensor]
    about: dict[str, Any]


def pack(part: Part) -> bytes:
    tensors = {name: tensor.detach().to("cpu", torch.float16).contiguous() for name, tensor in part.tensors.items()}
    return safetensors.torch.save(tensors, {"about": json.dumps(part.about, ensure_ascii=False)})


def unpack(data: bytes) -> Part:
    try:
        tensors = safetensors.torch.load(data)
    except safetensors.SafetensorError as error:
        raise DamagedPart(f"The weights could not be read: {error}") from error
    # The library reads metadata from files only. The header is JSON, after its length in eight bytes.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return Part({name: tensor.float() for name, tensor in tensors.items()}, json.loads(header["__metadata__"]["about"]))


def shipped_path(name: str) -> Path:
    return SHIPPED / f"{name}.safetensors"


def shipped_part(name: str) -> Part:
    return unpack(shipped_path(name).read_bytes())


def find_shipped(name: str) -> Part | None:
    return shipped_part(name) if shipped_path(name).exists() else None
