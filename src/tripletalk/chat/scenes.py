"""Weighing the sentences of a description against a message: by retrieval, and as the reader's input."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import torch
from torch import Tensor

from tripletalk.chat.masking import question_ending
from tripletalk.chat.sentence_signs import sentence_signs
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.core.frames import plain
from tripletalk.models.encoder import Encoder
from tripletalk.models.generator import Cues, Exchange, Generator
from tripletalk.models.knowledge_reader import Scene

_WORD_SHARE = 0.45


class Scenes:
    """The subject's name is left out of messages and sentences, or the sentence that names it would always win."""

    def __init__(self, encoder: Encoder, embed: Callable[[Sequence[str]], Tensor] | None = None) -> None:
        self._vectors = lru_cache(maxsize=512)(encoder.vectors)
        self._embed = lru_cache(maxsize=512)(embed) if embed else self._vectors

    def retrieval_scores(self, message: str, name: str, sentences: Sequence[str]) -> list[float]:
        """Meaning plus shared words."""
        return [score for score, _, _ in self._likeness(message, name, sentences)]

    def scene(
        self,
        generator: Generator,
        message: str,
        descriptions: Mapping[str, str],
        sentences: Sequence[str],
        history: str,
    ) -> Scene:
        """Without its reply. `descriptions` are by name, the subject's first, and `sentences` are the subject's."""
        name, vocabulary = next(iter(descriptions)), generator.vocabulary
        entities = {known: self._embed((text,))[0] for known, text in descriptions.items()}
        prompt, places, vectors = vocabulary.prompt("")[:-1], list[int](), list[Tensor]()
        names = "|".join(map(re.escape, sorted(entities, key=len, reverse=True)))
        for piece in re.split(f"({names})", f"{plain(name)} | {question_ending(plain(message))}"):
            tokens = vocabulary.encode(piece)[:32]
            if piece in entities:
                places += range(len(prompt), len(prompt) + len(tokens))
                vectors += [entities[piece]] * len(tokens)
            prompt += tokens
        signs = sentence_signs(message, name, sentences, history, self._likeness(message, name, sentences))
        # The entities' rows have one sign, which says that they are no sentence.
        signs = torch.block_diag(signs, torch.ones(len(entities), 1))
        rows = torch.cat([self._embed(_without(name, sentences)), torch.stack(list(entities.values()))])
        exchange = Exchange([*prompt, vocabulary.end], [], Cues(places, torch.stack(vectors)) if vectors else None)
        return Scene(exchange, rows, signs, len(sentences))

    def _likeness(self, message: str, name: str, sentences: Sequence[str]) -> list[tuple[float, float, float]]:
        texts, asked = _without(name, sentences), terms_of(message)
        cosines = (self._vectors(texts) @ self._vectors((message,))[0]).tolist()
        shares = [coverage(asked, terms_of(text)) for text in texts]
        # A sentence that has half the question's words is usually about something else.
        return [
            (cosine + _WORD_SHARE * share * (share > 0.6), cosine, share)
            for cosine, share in zip(cosines, shares, strict=True)
        ]


def _without(name: str, sentences: Sequence[str]) -> tuple[str, ...]:
    return tuple(sentence.replace(name, "") for sentence in sentences)
