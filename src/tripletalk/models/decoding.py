"""The one decoding loop: batched, and checking a drafted continuation in each pass."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tripletalk.models.generator import Adapted, Cues

VOICES = 8
LONGEST_REPLY = 64

_CHOICES = 6
# Above one, the voice settles a close choice more than the question does, which makes replies easier to draft.
_WILL = 4
# In logits. A voice may take a token a fifth as likely as the best one along a path that is known to lead
# somewhere, and otherwise only one nearly as likely: "They" cannot go on to give a phone number.
_LEEWAY, _LEEWAY_OFF_PATHS = 1.6, 0.3


@dataclass
class Job:
    """A prompt to continue with `words`, or with any.

    Voice 0 decodes greedily. Each other voice has a fixed liking for some tokens, which varies the wording and keeps
    it repeatable. `draft` guesses what follows a reply so far: it saves passes and never changes the result.
    `penalties` lower the logits of some tokens after a reply so far. `read` changes states before they are scored.
    `paths` are the pairs of tokens in likely replies, with None before the first. Without them, every path is open.
    """

    prompt: list[int]
    voice: int = 0
    words: Tensor | None = None
    paths: Collection[tuple[int | None, int]] = ()
    cues: Cues | None = None
    draft: Callable[[list[int]], list[int]] = lambda _: []
    penalties: Callable[[list[int]], Mapping[int, float]] = lambda _: {}
    read: Callable[[Tensor], Tensor] = lambda states: states
    reply: list[int] = field(default_factory=list)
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
    best, places = (tensor.cpu() for tensor in logits.topk(min(_CHOICES, logits.shape[1])))
    likings = _likings()[job.voice]
    for right, (scores, tokens) in enumerate(zip(best.tolist(), choices[places].tolist(), strict=True)):
        penalties = job.penalties(job.reply)
        scored = [(score - penalties.get(token, 0), token) for score, token in zip(scores, tokens, strict=True)]
        top, last = max(scored)[0], job.reply[-1] if job.reply else None
        close = [
            (score + likings[token % len(likings)], token)
            for score, token in scored
            if not score < top - (_LEEWAY if not job.paths or (last, token) in job.paths else _LEEWAY_OFF_PATHS)
        ]
        job.reply.append(max(close)[1])
        if job.reply[-1] == end or job.reply[-1:] != guess[right : right + 1]:
            break
    return right


@cache
def _likings() -> NDArray[np.float32]:
    """Gumbel noise [voices, tokens]."""
    noise = -torch.empty(VOICES, 2**16).exponential_(generator=torch.Generator().manual_seed(0)).log()
    noise[0] = 0
    return noise.numpy() * _WILL
