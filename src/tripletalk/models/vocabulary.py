"""Text to token ids and back, with slots as ids of their own."""

import re
from pathlib import Path

from transformers import AutoTokenizer

from tripletalk.core.frames import SLOT, SLOTS
from tripletalk.core.text import HAN

_SPACE_BY_CHINESE = re.compile(rf"\s+(?=[{HAN}\u3000-\u303f\uff00-\uffef])|(?<=[{HAN}\u3000-\u303f\uff00-\uffef])\s+")


class Vocabulary:
    """The base model's tokens, then one id per slot. No text yields a special token: it is spelled out."""

    def __init__(self, folder: Path, size: int) -> None:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self.size = size
        # As in DialoGPT, the end-of-text token closes each turn. BERT's separator stands in for it.
        self.end: int = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id
        self._start: list[int] = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]

    def encode(self, text: str) -> list[int]:
        ids = []
        for index, piece in enumerate(SLOT.split(text)):
            if index % 2:
                ids.append(self.size + SLOTS.index(piece))
            elif piece.strip():
                ids += self._tokenizer.encode(piece.rstrip(), add_special_tokens=False).ids
        return ids

    def prompt(self, text: str) -> list[int]:
        return [*self._start, *self.encode(text), self.end]

    def decode(self, ids: list[int]) -> str:
        """A slot has a space before it, unless it follows Chinese."""
        text, start = "", 0
        for index, token in enumerate(ids):
            if token >= self.size:
                text += f"{self._tokenizer.decode(ids[start:index], False)} {SLOTS[token - self.size]}"
                start = index + 1
        return _SPACE_BY_CHINESE.sub("", text + self._tokenizer.decode(ids[start:], False)).strip()
