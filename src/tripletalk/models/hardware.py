"""Where the models run, and in which number types."""

import os
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits

from tripletalk.core.errors import InvalidInput


class Hardware(NamedTuple):
    """`dtype` is for training and the encoder. With `int8`, the generator serves from 8-bit weights."""

    device: torch.device
    dtype: torch.dtype
    int8: bool = False


def choose_hardware(device: str = "auto") -> Hardware:
    """bf16 where the processor computes it natively. Emulated, it is several times slower than fp32."""
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InvalidInput(f"TRIPLETALK_DEVICE is {device!r}, but torch finds no CUDA device. Use 'auto' or 'cpu'.")
    if device != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware(torch.device("cuda" if device == "auto" else device), _number_type(native))
    # torch's own report, which ATEN_CPU_CAPABILITY can lower.
    vectors = torch.backends.cpu.get_cpu_capability()
    native = vectors == "AVX512" and torch.cpu._is_avx512_bf16_supported()
    int8 = vectors in ("AVX2", "AVX512") and torch.backends.mkldnn.is_available()
    return Hardware(torch.device("cpu"), _number_type(native), int8)


def _number_type(native_bf16: bool) -> torch.dtype:
    return torch.bfloat16 if native_bf16 else torch.float32


def limit_threads(threads: int | None = None) -> None:
    """By default serving and training each take half the cores.

    Threads that wait for a busy core slow torch down tenfold.
    """
    torch.set_num_threads(threads or max(1, min(8, (os.cpu_count() or 2) // 2)))
    threadpool_limits({"libscipy_openblas": 1, "libopenblas": 1})  # NumPy's products are small
