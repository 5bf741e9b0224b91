"""One adapter on one generator, ready to serve."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.core.frames import VALUE_SLOTS
from tripletalk.models import keyword_first, lora
from tripletalk.models.batching import Batcher
from tripletalk.models.decoding import Job, decode
from tripletalk.models.drafting import Drafter, Plan
from tripletalk.models.generator import Adapted, Cues, Generator
from tripletalk.models.vocabulary import Vocabulary

# On a processor, attention over a longer row costs more than sharing the weights saves.
_JOBS_AT_ONCE = {"cpu": 8, "cuda": 32}


class Point(NamedTuple):
    """Something that a reply says. `keyword` shows that it has been said: by default, its slot.

    `sayings` are likely ways to say it. Drafts and voices follow them.
    """

    name: Hashable
    sayings: tuple[str, ...] = ()
    keyword: str = ""


class Request(NamedTuple):
    """The reply may use only the words of `words`, if there are any. `manner` groups prompts that are answered alike.

    With a `guide`, it is written outwards from its first point's keyword. A `prefix` is vectors to attend to.
    After an `opening`, the reply is what goes on from it.
    """

    prompt: str
    voice: int = 0
    points: tuple[Point, ...] = ()
    words: tuple[frozenset[str], ...] = ()
    manner: Hashable = None
    guide: Tensor | None = None
    prefix: Tensor | None = None
    opening: str = ""


def keywords_of(points: Sequence[Point], vocabulary: Vocabulary) -> tuple[int, ...]:
    """The last token of each. One that the tokeniser drops stands as `turn`, which no reply holds."""
    words = (point.keyword or slot for point, slot in zip(points, VALUE_SLOTS, strict=False))
    return tuple([vocabulary.turn, *vocabulary.encode(f" {word}")][-1] for word in words)


def prefixed(prompt: list[int], prefix: Tensor, vocabulary: Vocabulary) -> tuple[list[int], Cues]:
    """The prompt with a place for each vector, just before the reply."""
    places = range(len(prompt), len(prompt) + len(prefix))
    return prompt + [vocabulary.turn] * len(prefix), Cues(places, prefix)


class Speaker:
    """Thread-safe. It drafts each reply from its earlier ones."""

    def __init__(self, generator: Generator, adapter: lora.Adapter) -> None:
        self.model, self._vocabulary = Adapted(generator, adapter), generator.vocabulary
        self.takes_cues = "cues.up" in adapter
        self._at_once = _JOBS_AT_ONCE[generator.hardware.device.type]
        self._batcher = Batcher(self._decode, self._at_once)
        self._drafter = Drafter(self._vocabulary.value_slots, self._vocabulary.end)
        self._tokens_of = lru_cache(maxsize=2048)(self._spell)
        self._paths_of = lru_cache(maxsize=2048)(self._learn_sayings)

    def say(self, request: Request) -> str:
        return self._text(request, self._batcher(self._job(request)))

    def say_all(self, requests: Sequence[Request]) -> list[str]:
        """As `say` does for many callers at once."""
        texts: list[str] = []
        for start in range(0, len(requests), self._at_once):
            batch = requests[start : start + self._at_once]
            texts += map(self._text, batch, self._decode([self._job(request) for request in batch]))
        return texts

    @torch.inference_mode()
    def perplexity(self, pairs: Sequence[tuple[str, str]]) -> float:
        """Of the replies to the prompts, per token, over the whole vocabulary."""
        exchanges = [self.model.generator.exchange(*pair) for pair in pairs]
        return self.model.token_losses(exchanges).mean().exp().item()

    def can_write(self, text: str) -> bool:
        """False if the tokeniser would lose some of it, as BERT's does rare characters and capitals."""
        return self._vocabulary.decode(self._vocabulary.encode(text)) == text

    def _plan(self, request: Request) -> Plan:
        names = tuple(point.name for point in request.points)
        return Plan(names, keywords_of(request.points, self._vocabulary), request.voice, request.manner)

    def _job(self, request: Request) -> Job:
        vocabulary, plan = self._vocabulary, self._plan(request)
        job = Job(vocabulary.prompt(request.prompt), request.voice)
        allowed = None
        if request.words:
            words = {vocabulary.end}.union(*map(self._tokens_of, request.words))
            job.words, allowed = torch.tensor(sorted(words)), words | {vocabulary.size}
        if request.prefix is not None:
            job.prompt, job.cues = prefixed(job.prompt, request.prefix, vocabulary)
        if request.opening:
            job.prompt += vocabulary.encode(request.opening)
            job.penalties = lambda reply: {} if reply else {vocabulary.end: math.inf}
        if request.guide is not None:
            return keyword_first.outwards(job, plan.keywords, request.guide, vocabulary)
        job.paths = frozenset().union(*map(self._paths_of, request.points))
        job.draft = partial(self._drafter.draft, plan, allowed)
        return job

    def _text(self, request: Request, job: Job) -> str:
        if request.guide is not None:
            return self._vocabulary.decode(keyword_first.restored(job, self._vocabulary))
        self._drafter.learn(self._plan(request), job.reply)
        return self._vocabulary.decode(job.reply)

    def _spell(self, words: frozenset[str]) -> frozenset[int]:
        """The tokens of each word at the start of a reply, at the start of a sentence, and inside one."""
        forms = {form for word in words for form in (word, word[:1].upper() + word[1:])}
        tokens = (token for form in forms for text in (form, f" {form}") for token in self._vocabulary.encode(text))
        return frozenset(token for token in tokens if token < self._vocabulary.size)

    def _learn_sayings(self, point: Point) -> frozenset[tuple[int | None, int]]:
        """Tell the drafter, and give the pairs of tokens in them."""
        plan = Plan((point.name,), keywords_of([point], self._vocabulary))
        sayings = [self._vocabulary.encode(saying) for saying in point.sayings]
        for tokens in sayings:
            self._drafter.learn(plan, tokens, is_hint=True)
        return frozenset(pair for tokens in sayings for pair in zip([None, *tokens], tokens, strict=False))

    def _decode(self, jobs: Sequence[Job]) -> Sequence[Job]:
        decode(self.model, jobs)
        return jobs
