"""Frozen linear layers, each kept in the form that its hardware multiplies fastest."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models.hardware import Hardware

# Takes [tokens, inputs] to [tokens, outputs].
Linear = Callable[[Tensor], Tensor]

_USUAL_TOKENS = 32
_HALF = torch.tensor(128.5)


def frozen_linear(weight: Tensor, bias: Tensor | None, hardware: Hardware) -> Linear:
    """`weight` is [outputs, inputs]. Gradients reach the input unless the hardware is `int8`."""
    bias = torch.zeros(len(weight)) if bias is None else bias
    if hardware.int8:
        return _Int8(weight.float().contiguous(), bias.to(torch.float32, copy=True))
    weight, bias = (tensor.to(hardware.device, hardware.dtype, copy=True).contiguous() for tensor in (weight, bias))
    if weight.is_cpu and torch.backends.mkldnn.is_available():
        return _Blocked(weight, bias)
    return lambda x: functional.linear(x, weight, bias)


class _Int8:
    """Each token has its own scale, so a reply does not depend on what else is in the batch. Inputs are fp32."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        # Without VNNI, two products are summed in 16 bits, which 8-bit weights would overflow.
        has_vnni = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_vnni_supported()
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / (127 if has_vnni else 63)
        levels = (weight / self._scales[:, None]).round_()
        self._weight = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), [_USUAL_TOKENS, weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._shift = -128 * levels.sum(1) * self._scales  # undoes the 128 that makes inputs unsigned
        self._bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        step = x.abs().amax(1, True).mul_(1 / 127)  # zero only in padding, which nothing reads
        levels = (x / step).add_(_HALF).short().byte()  # straight to bytes is twice as slow
        product = torch.ops.onednn.qlinear_pointwise.default(
            levels, 1.0, 0, self._weight, self._scales, self._zeros, self._shift, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step)


class _Blocked:
    """oneDNN's blocked layout halves the time for a few tokens."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS), bias

    def __call__(self, x: Tensor) -> Tensor:
        if x.requires_grad:
            return _Product.apply(x, self)
        return torch.ops.mkldnn._linear_pointwise.default(x, self._weight, self._bias, "none", [], "")

    @cached_property
    def transposed(self) -> "_Blocked":
        return _Blocked(self._weight.to_dense().T.contiguous(), None)


class _Product(torch.autograd.Function):
    """torch has no gradient for the blocked product."""

    @staticmethod
    def forward(context: Any, x: Tensor, layer: _Blocked) -> Tensor:
        context.layer = layer
        return layer(x.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0].contiguous()), None
