"""The one decoding loop: batched, and checking a drafted continuation in each pass."""

import random
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from tripletalk.models.generator import Adapted, Cues

VOICES = 64
LONGEST_REPLY = 64

_CHOICES = 12
# In logits. A voice may take a token a tenth as likely as the best one along a path that is known to lead
# somewhere, and otherwise only one nearly as likely: "They" cannot go on to give a phone number.
_LEEWAY, _LEEWAY_OFF_PATHS = 2.3, 0.3
# A token off the paths that the model puts first is taken as often as one with this share of the sayings.
_STRAY_SHARE = 0.3
# Above one, usual wordings are chosen more often than they occur, and rare ones less.
_CONFORMITY = 1.5


class Steering(NamedTuple):
    """`expected` tokens lie on known paths, with their shares; None opens all. Others lose `insistence` and penalties.

    A reply that `has_strayed` may not lead where the paths do, so it is held as closely to the model on them as off.
    """

    expected: Mapping[int, float] | None = None
    penalties: Mapping[int, float] = {}
    insistence: float = 0.0
    has_strayed: bool = False


@dataclass
class Job:
    """A prompt to continue with `words`, which are sorted, or with any.

    Voice 0 decodes greedily. Each other voice takes, of the tokens that are close to the best, the one that it likes
    most. That varies the wording and keeps it repeatable. `options` records those tokens.
    `steer` and `draft` are given the reply so far. A draft saves passes and never changes the result.
    `read` changes states before they are scored.
    """

    prompt: list[int]
    voice: int = 0
    words: Tensor | None = None
    cues: Cues | None = None
    steer: Callable[[list[int]], Steering] = lambda _: Steering()
    draft: Callable[[list[int]], list[int]] = lambda _: []
    read: Callable[[Tensor], Tensor] = lambda states: states
    reply: list[int] = field(default_factory=list)
    options: list[list[int]] = field(default_factory=list)
    passes: int = 0


@torch.inference_mode()
def decode(model: Adapted, jobs: Sequence[Job], longest: int = LONGEST_REPLY) -> None:
    """Fill each job's `reply`, without its end token.

    All jobs share one row and one key-value cache. A token sees only its own job's tokens, and a wrong
    guess is hidden by taking its owner away, so nothing is padded or copied.
    """
    cache, end = model.body.new_cache(), model.vocabulary.end
    scorers = [model.scorer(job.words) for job in jobs]
    owners: list[int] = []
    waiting = dict(enumerate(jobs))
    while waiting:
        ids: list[int] = []
        positions: list[int] = []
        wanted: list[int] = []
        guesses, cues = {}, []
        for owner, job in waiting.items():
            unread, guess = job.reply[-1:] or job.prompt, job.draft(job.reply)[: longest - len(job.reply) - 1]
            start = len(job.prompt) + len(job.reply) - len(unread)
            cues += [(len(ids), job.cues)] if job.cues and not start else []
            wanted += range(len(ids) + len(unread) - 1, len(ids) + len(unread) + len(guess))
            ids += unread + guess
            positions += range(start, start + len(unread) + len(guess))
            owners += [owner] * (len(unread) + len(guess))
            guesses[owner] = (guess, len(owners))
        everyone = torch.tensor(owners)
        visible = (everyone[-len(ids) :, None] == everyone).tril(len(owners) - len(ids))
        states = model.states(torch.tensor(ids), torch.tensor(positions), visible, torch.tensor(wanted), cues, cache)
        shares = states.split([len(guess) + 1 for guess, _ in guesses.values()])
        for (owner, (guess, stop)), own in zip(guesses.items(), shares, strict=True):
            job = waiting[owner]
            right = _advance(job, *scorers[owner](job.read(own)), guess, end)
            owners[stop - len(guess) + right : stop] = [-1] * (len(guess) - right)
            if job.reply[-1] == end or len(job.reply) >= longest:
                job.reply = job.reply[: [*job.reply, end].index(end)]
                del waiting[owner]


def _advance(job: Job, logits: Tensor, choices: Tensor, guess: list[int], end: int) -> int:
    """Add tokens up to the first that the guess got wrong, and return how many it got right."""
    job.passes += 1
    logits, ids = logits.cpu(), choices.numpy()
    best = logits.topk(min(_CHOICES, len(ids))).indices.tolist()
    for right, (row, columns) in enumerate(zip(logits.numpy(), best, strict=True)):
        steering = job.steer(job.reply)
        columns += ids.searchsorted(list(steering.expected or ())).tolist()
        job.options.append(_close(dict(zip(ids[columns].tolist(), row[columns].tolist(), strict=True)), steering))
        job.reply.append(max(job.options[-1], key=likings(job.voice, steering.expected or {})))
        if job.reply[-1] == end or job.reply[-1:] != guess[right : right + 1]:
            break
    return right


def _close(logits: dict[int, float], steering: Steering) -> list[int]:
    """The tokens that a voice may take, best first."""
    expected, penalties, insistence, has_strayed = steering
    scores = {
        token: logit if token in (expected or ()) else logit - insistence - penalties.get(token, 0)
        for token, logit in logits.items()
    }
    top, leeway = max(scores.values()), _LEEWAY_OFF_PATHS if has_strayed else _LEEWAY
    close = (
        token
        for token, score in scores.items()
        if not score < top - (leeway if expected is None or token in expected else _LEEWAY_OFF_PATHS)
    )
    return sorted(close, key=scores.__getitem__, reverse=True)


def likings(voice: int, shares: Mapping[int, float]) -> Callable[[int], float]:
    """How much the voice likes a token. Over all voices, usual tokens are liked most."""
    noise = _noise(voice)
    return lambda token: noise[token % len(noise)] * shares.get(token, _STRAY_SHARE) ** _CONFORMITY


@cache
def _noise(voice: int) -> Sequence[float]:
    """Times these, a token comes first as often as its weight says."""
    chance = random.Random(voice)
    return array("f", (1 / chance.expovariate(1) for _ in range(1021))) if voice else [0]
