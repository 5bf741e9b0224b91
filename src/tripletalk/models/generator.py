"""A causal language model that reads and writes slots."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModelForCausalLM, Cache

from tripletalk.core.frames import SLOTS
from tripletalk.models import lora
from tripletalk.models.hardware import Hardware
from tripletalk.models.hub import model_folder
from tripletalk.models.packing import attention_mask, layout, rows_of
from tripletalk.models.vocabulary import Vocabulary

# A prompt and its reply as token ids, each closed by the end token.
Exchange = tuple[list[int], list[int]]


class Generator:
    """One frozen base. Everything learned, the slots' embeddings included, is in the adapter given to each call."""

    def __init__(self, name: str, hardware: Hardware, trainable: bool = False) -> None:
        folder = model_folder(name)
        config = AutoConfig.from_pretrained(folder)
        config.is_decoder = True
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # the same function in one kernel, not eight
        model = AutoModelForCausalLM.from_pretrained(folder, config=config, dtype=hardware.dtype, use_safetensors=True)
        self.name, self.hardware = name, hardware
        self._model = model.to(hardware.device)
        self._embeddings = model.get_input_embeddings()
        self._head = self._take_head(trainable)
        self._layers = lora.freeze(model, trainable)
        self.vocabulary = Vocabulary(folder, self._head.outputs)

    def _take_head(self, trainable: bool) -> lora.FrozenLinear:
        """Detach the output layer, so that it runs only at the positions whose next token matters."""
        head = self._model.get_output_embeddings()
        path = next(path for path, module in self._model.named_modules() if module is head)
        self._model.set_submodule(path, nn.Identity())
        # GPT-2's logits lie near -100, where bf16 counts in halves. Centring leaves the softmax as it is.
        weight = head.weight.detach()
        return lora.FrozenLinear(weight - weight.mean(0), head.bias, trainable, "head")

    def new_adapter(self, seed: int = 0) -> lora.Adapter:
        initials = [self.vocabulary.encode(slot.strip("<>").lower())[0] for slot in SLOTS]
        vectors = self._embeddings(torch.tensor(initials, device=self.hardware.device)).float().cpu()
        return {**lora.new_adapter(self._layers, seed), "slots.in": vectors, "slots.out": torch.zeros_like(vectors)}

    def logits(
        self,
        adapter: lora.Adapter,
        ids: Tensor,
        positions: Tensor,
        visible: Tensor,
        wanted: Tensor,
        cache: Cache | None = None,
    ) -> Tensor:
        """Next-token logits [wanted, vocabulary + slots] for one packed row.

        `ids` and `positions` are [n]. `visible` is [n, cached + n]. `wanted` indexes the row.
        """
        device, size = self.hardware.device, self.vocabulary.size
        ids = ids.to(device)
        words = self._embeddings(ids.clamp(max=size - 1))
        slots = adapter["slots.in"].to(words.dtype)[(ids - size).clamp(min=0)]
        embedded = torch.where((ids >= size)[:, None], slots, words)
        with lora.using(adapter):
            states = self._model(
                inputs_embeds=embedded[None],
                position_ids=positions[None].to(device),
                attention_mask=attention_mask(visible, embedded),
                cache=cache,
                use_cache=cache is not None,
            ).logits[0, wanted.to(device)]
        return torch.cat([self._head(states).float(), states.float() @ adapter["slots.out"].float().T], dim=1)

    def exchange(self, prompt: str, reply: str) -> Exchange:
        return self.vocabulary.prompt(prompt), [*self.vocabulary.encode(reply), self.vocabulary.end]

    def token_losses(self, adapter: lora.Adapter, exchanges: Sequence[Exchange]) -> Tensor:
        """The negative log-likelihood of every reply token, in order. Prompt positions carry no loss."""
        losses = []
        for row in rows_of(exchanges, lambda exchange: len(exchange[0]) + len(exchange[1]) - 1):
            sequences = [prompt + reply[:-1] for prompt, reply in row]
            owners, positions = layout([len(sequence) for sequence in sequences])
            visible = (owners[:, None] == owners) & (positions[:, None] >= positions)
            wanted = (positions >= torch.tensor([len(prompt) - 1 for prompt, _ in row])[owners]).nonzero()[:, 0]
            ids = torch.tensor([token for sequence in sequences for token in sequence])
            logits = self.logits(adapter, ids, positions, visible, wanted)
            targets = torch.tensor([token for _, reply in row for token in reply], device=logits.device)
            losses.append(functional.cross_entropy(logits, targets, reduction="none"))
        return torch.cat(losses)
