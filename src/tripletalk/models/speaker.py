"""One adapter on one generator, ready to serve."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.models import keyword_first, lora
from tripletalk.models.batching import Batcher
from tripletalk.models.decoding import Job, Steering, decode
from tripletalk.models.drafting import Drafter, Plan
from tripletalk.models.generator import Adapted, Cues, Generator
from tripletalk.models.outline import Outline, Paths
from tripletalk.models.vocabulary import Vocabulary

# On a processor, more make the first wait longer and the last no shorter.
_JOBS_AT_ONCE = {"cpu": 8, "cuda": 32}
_INSISTENCE = 4.0  # in logits
# Leaving the paths for one of the clause's last few tokens is how a loop begins.
_STUTTER, _STUTTER_PENALTY = 3, 4.0


class Point(NamedTuple):
    """Something that a reply says. `keyword` shows that it has been said, and `words` are for this point alone.

    `sayings` are likely ways to say it, each with what joins it to the point before, and repeated if it
    is more usual. Drafts and voices follow them.
    """

    name: Hashable
    sayings: tuple[str, ...] = ()
    keyword: str = ""
    words: frozenset[str] = frozenset()


class Request(NamedTuple):
    """With `words`, the reply may use only those and its points' own, and must write each slot once and in turn.

    `closing` is what is likely to follow the last point. `manner` groups prompts that are answered alike.
    A `strict` reply leaves the points' sayings only where the model much prefers to.
    With a `guide`, it is written outwards from its first point's keyword. A `prefix` is vectors to attend to.
    After an `opening`, the reply is what goes on from it.
    """

    prompt: str
    voice: int = 0
    points: tuple[Point, ...] = ()
    words: tuple[frozenset[str], ...] = ()
    closing: str = ""
    manner: Hashable = None
    strict: bool = False
    guide: Tensor | None = None
    prefix: Tensor | None = None
    opening: str = ""


def token_of(keyword: str, vocabulary: Vocabulary) -> int:
    """Its last token. None at all stands as `turn`, which no reply holds."""
    return [vocabulary.turn, *vocabulary.encode(f" {keyword}")][-1]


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
        self._paths_of = lru_cache(maxsize=256)(self._paths)

    def say(self, request: Request) -> str:
        plan = self._plan(request)
        return self._text(request, plan, self._batcher(self._job(request, plan)))

    def say_all(self, requests: Sequence[Request]) -> list[str]:
        """As `say` does for many callers at once."""
        texts: list[str] = []
        for start in range(0, len(requests), self._at_once):
            batch = requests[start : start + self._at_once]
            plans = list(map(self._plan, batch))
            texts += map(self._text, batch, plans, self._decode(list(map(self._job, batch, plans))))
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
        vocabulary, outwards = self._vocabulary, request.guide is not None
        points = [self._paths_of(point, outwards and not index) for index, point in enumerate(request.points)]
        points.append(Paths([([*vocabulary.encode(request.closing), vocabulary.end], 1)], vocabulary.end))
        marks = vocabulary.value_slots if request.words or outwards else []
        outline = Outline(points, vocabulary.end, [*marks, vocabulary.turn] if outwards else marks)
        if request.words:
            common = frozenset().union(*map(self._tokens_of, request.words))
            outline.limit(common, [self._tokens_of(point.words) for point in request.points])
        names = tuple((point.name, outwards and not index) for index, point in enumerate(request.points))
        return Plan(outline, names, (request.manner, request.strict))

    def _job(self, request: Request, plan: Plan) -> Job:
        vocabulary, outline = self._vocabulary, plan.outline
        job = Job(vocabulary.prompt(request.prompt), request.voice)
        if outline.words:
            job.words = torch.tensor(sorted(token for token in outline.words if token < vocabulary.size))
        if request.prefix is not None:
            job.prompt, job.cues = prefixed(job.prompt, request.prefix, vocabulary)
        if request.guide is not None:
            keyword = token_of(request.points[0].keyword, vocabulary)
            job.prompt, job.cues = keyword_first.prompted(job.prompt, keyword, request.guide, vocabulary)
        if request.opening:
            job.prompt += vocabulary.encode(request.opening)
            job.steer = lambda reply: Steering(None, {} if reply else {vocabulary.end: math.inf})
        if request.points:
            job.steer = partial(self._steer, request, outline)
            job.draft = partial(self._drafter.draft, plan, request.voice)
        return job

    def _steer(self, request: Request, outline: Outline, reply: list[int]) -> Steering:
        place = outline.place(reply)
        repeats = dict.fromkeys(place.clause[-_STUTTER:] if request.words else (), _STUTTER_PENALTY)
        if request.guide is not None:
            repeats = keyword_first.repeats(reply, self._vocabulary)
        penalties = {**repeats, **outline.bans(place)}
        return Steering(place.expected, penalties, _INSISTENCE if request.strict else 0, place.has_strayed)

    def _text(self, request: Request, plan: Plan, job: Job) -> str:
        if request.points:
            self._drafter.learn(plan, job.reply, job.options)
        if request.guide is not None:
            return self._vocabulary.decode(keyword_first.restored(job.prompt, job.reply, self._vocabulary))
        return self._vocabulary.decode(job.reply)

    def _spell(self, words: frozenset[str]) -> frozenset[int]:
        """The tokens of each word at the start of a reply, at the start of a sentence, and inside one."""
        forms = {form for word in words for form in (word, word[:1].upper() + word[1:])}
        tokens = (token for form in forms for text in (form, f" {form}") for token in self._vocabulary.encode(text))
        return frozenset(token for token in tokens if token < self._vocabulary.size)

    def _paths(self, point: Point, outwards: bool) -> Paths:
        vocabulary = self._vocabulary
        sayings = [(vocabulary.encode(saying), count) for saying, count in Counter(point.sayings).items()]
        keyword = token_of(point.keyword, vocabulary)
        if not outwards:
            return Paths(sayings, keyword)
        turned = ((keyword_first.outwards(said, keyword, vocabulary), n) for said, n in sayings if keyword in said)
        return Paths(turned, vocabulary.turn)

    def _decode(self, jobs: Sequence[Job]) -> Sequence[Job]:
        decode(self.model, jobs)
        return jobs
