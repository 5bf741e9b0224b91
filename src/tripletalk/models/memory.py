"""Keeping a long-running process near the size of its models."""

import ctypes
import os
import platform

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def limit_caches() -> None:
    """Call before the first tensor operation. Each request thread would keep its own kernels and its own heap."""
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "192")  # the kernels that all threads share
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 2)


def release_free_memory() -> None:
    """glibc keeps what loading a model or a burst of requests has freed: hundreds of megabytes."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
