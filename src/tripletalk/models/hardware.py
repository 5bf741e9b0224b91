"""Where the models run, and in which number type."""

import os
from typing import NamedTuple

import torch

from tripletalk.core.errors import InvalidInput


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype


def choose_hardware(device: str = "auto") -> Hardware:
    """bf16 where the processor computes it natively. Emulated, it is several times slower than fp32."""
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InvalidInput(f"TRIPLETALK_DEVICE is {device!r}, but torch finds no CUDA device. Use 'auto' or 'cpu'.")
    if device != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        place = torch.device("cuda" if device == "auto" else device)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
        place = torch.device("cpu")
    return Hardware(place, torch.bfloat16 if native else torch.float32)


def limit_threads(threads: int | None = None) -> None:
    """By default serving and training each take half the cores.

    Threads that wait for a busy core slow torch down tenfold.
    """
    torch.set_num_threads(threads or max(1, min(8, (os.cpu_count() or 2) // 2)))
