"""Any other causal language model, run by transformers."""

from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from tripletalk.models.hardware import Hardware
from tripletalk.models.linear import frozen_linear
from tripletalk.models.lora import Adapter, Delta, delta_of
from tripletalk.models.packing import attention_mask

# Chosen per call, never set on the model, so a swap cannot reach a request that is under way.
_deltas: ContextVar[Sequence[Delta]] = ContextVar("deltas")


class _Adaptable(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, index: int, hardware: Hardware) -> None:
        super().__init__()
        self._linear, self._index = frozen_linear(weight, bias, hardware), index

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        y = self._linear(rows)
        if deltas := _deltas.get():
            y = y.addmm(rows @ deltas[self._index][0], deltas[self._index][1])
        return y.view(*x.shape[:-1], -1)


class OtherBody:
    """A `Body`. It does not use int8, which has been checked on GPT-2 and BERT only."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(folder)
        config.is_decoder = True
        self.int8, self.dtype, self._device = False, hardware.dtype, hardware.device
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            folder, config=config, dtype=self.dtype, use_safetensors=True
        )
        model.requires_grad_(False).eval()
        head = model.get_output_embeddings()
        self.words, self.outputs = model.get_input_embeddings().weight.detach(), head.weight.detach()
        self.mean_output = self.outputs.mean(0).float()
        self.offsets = torch.zeros(len(self.outputs)) if head.bias is None else head.bias.detach().float()
        self.shapes: list[tuple[int, int]] = []
        for path, module in list(model.named_modules()):
            if module is head:
                model.set_submodule(path, nn.Identity())
            elif isinstance(module, nn.Linear | Conv1D):
                weight = module.weight.T if isinstance(module, Conv1D) else module.weight
                layer = _Adaptable(weight, module.bias, len(self.shapes), hardware._replace(int8=False))
                model.set_submodule(path, layer)
                self.shapes.append((weight.shape[0], weight.shape[1]))
        self._model = model.to(self._device)

    def deltas(self, adapter: Adapter) -> list[Delta]:
        return [delta_of(adapter, [index], self._device, self.dtype) for index in range(len(self.shapes))]

    def new_cache(self) -> transformers.Cache:
        return transformers.DynamicCache()

    def states(
        self,
        embedded: Tensor,
        positions: Tensor,
        visible: Tensor | None,
        deltas: Sequence[Delta] = (),
        wanted: Tensor | None = None,
        cache: transformers.Cache | None = None,
    ) -> Tensor:
        embedded, token = embedded.to(self._device, self.dtype), _deltas.set(deltas)
        try:
            states = self._model(
                inputs_embeds=embedded[None],
                position_ids=positions[None].to(self._device),
                attention_mask=None if visible is None else attention_mask(visible, embedded),
                cache=cache,
                use_cache=cache is not None,
            ).logits[0]
        finally:
            _deltas.reset(token)
        return states if wanted is None else states[wanted]
