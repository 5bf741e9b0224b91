"""Text to token ids and back, with slots as ids of their own."""

import re
from pathlib import Path

from tokenizers import Tokenizer

from tripletalk.core.frames import SLOT, SLOTS, VALUE_SLOTS
from tripletalk.core.text import HAN
from tripletalk.models.checkpoint import family_of

_SPACE_BY_CHINESE = re.compile(rf"\s+(?=[{HAN}\u3000-\u303f\uff00-\uffef])|(?<=[{HAN}\u3000-\u303f\uff00-\uffef])\s+")


class Vocabulary:
    """The base model's tokens, one id per slot, then `turn`. No text yields a special token: it is spelled out.

    As in DialoGPT, the end-of-text token closes each turn. BERT's separator stands in for it.
    """

    def __init__(self, folder: Path, size: int) -> None:
        self._tokenizer, self._start, self.end = _load(folder)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self.size = size
        self.value_slots = [size + SLOTS.index(slot) for slot in VALUE_SLOTS]
        # Where keyword-first writing changes direction.
        self.turn = size + len(SLOTS)
        # The tokens whose embeddings the new ones start from.
        self.stand_ins = [self.encode(name.strip("<>").lower())[0] for name in (*SLOTS, "#")]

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
        ids, text, start = [token for token in ids if token != self.turn], "", 0
        for index, token in enumerate(ids):
            if token >= self.size:
                text += f"{self._tokenizer.decode(ids[start:index], False)} {SLOTS[token - self.size]}"
                start = index + 1
        return _SPACE_BY_CHINESE.sub("", text + self._tokenizer.decode(ids[start:], False)).strip()


def _load(folder: Path) -> tuple[Tokenizer, list[int], int]:
    """The tokeniser, the tokens that open a prompt, and the end token."""
    if family_of(folder) and (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        start, *ends = map(tokenizer.token_to_id, ("[CLS]", "<|endoftext|>", "[SEP]"))
    else:
        from transformers import AutoTokenizer  # importing transformers takes seconds

        loaded = AutoTokenizer.from_pretrained(folder)
        tokenizer, start, ends = (
            loaded.backend_tokenizer,
            loaded.cls_token_id,
            [loaded.eos_token_id, loaded.sep_token_id],
        )
    return tokenizer, [] if start is None else [start], next(end for end in ends if end is not None)
