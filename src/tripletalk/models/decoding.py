"""The one decoding loop: batched, and checking a drafted continuation in each pass."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import torch
from torch import Tensor
from transformers import DynamicCache

from tripletalk.models.generator import Generator
from tripletalk.models.lora import Adapter

VOICES = 8
LONGEST_REPLY = 64

_CHOICES = 6
# A voice chooses only among tokens at least a fifth as likely as the best one.
_LEEWAY = 1.6
_LONGEST_GUESS = 32


@dataclass
class Job:
    """A prompt to continue.

    Voice 0 decodes greedily. Each other voice has a fixed liking for some tokens, which varies the wording
    and keeps it repeatable. `drafts` are likely replies, best first: they save passes and never change the result.
    """

    prompt: list[int]
    voice: int = 0
    drafts: Sequence[Sequence[int]] = ()
    reply: list[int] = field(default_factory=list)

    def guess(self) -> list[int]:
        """What followed the longest ending of the reply so far, in a draft."""
        if not self.reply:
            return list(self.drafts[0][:_LONGEST_GUESS]) if self.drafts else []
        for length in range(min(len(self.reply), 4), 0, -1):
            ending = self.reply[-length:]
            for draft in self.drafts:
                for end in range(length, len(draft)):
                    if draft[end - 1] == ending[-1] and list(draft[end - length : end]) == ending:
                        return list(draft[end : end + _LONGEST_GUESS])
        return []


@torch.inference_mode()
def decode(generator: Generator, adapter: Adapter, jobs: Sequence[Job], longest: int = LONGEST_REPLY) -> None:
    """Fill each job's `reply`, without its end token.

    All jobs share one row and one key-value cache. A token sees only its own job's tokens, and a wrong
    guess is hidden by taking its owner away, so nothing is padded or copied.
    """
    cache, end = DynamicCache(), generator.vocabulary.end
    owners: list[int] = []
    waiting = dict(enumerate(jobs))
    while waiting:
        ids: list[int] = []
        positions: list[int] = []
        wanted: list[int] = []
        guesses = {}
        for owner, job in waiting.items():
            unread, guess = job.reply[-1:] or job.prompt, job.guess()
            start = len(job.prompt) + len(job.reply) - len(unread)
            wanted += range(len(ids) + len(unread) - 1, len(ids) + len(unread) + len(guess))
            ids += unread + guess
            positions += range(start, start + len(unread) + len(guess))
            owners += [owner] * (len(unread) + len(guess))
            guesses[owner] = (guess, len(owners))
        everyone = torch.tensor(owners)
        visible = (everyone[-len(ids) :, None] == everyone).tril(len(owners) - len(ids))
        logits = generator.logits(
            adapter, torch.tensor(ids), torch.tensor(positions), visible, torch.tensor(wanted), cache
        )
        voices = [waiting[owner].voice for owner, (guess, _) in guesses.items() for _ in range(len(guess) + 1)]
        chosen = iter(_choose(logits, voices))
        for owner, (guess, stop) in guesses.items():
            job, tokens = waiting[owner], [next(chosen) for _ in range(len(guess) + 1)]
            right = next((index for index, token in enumerate(guess) if token != tokens[index]), len(guess))
            owners[stop - len(guess) + right : stop] = [-1] * (len(guess) - right)
            job.reply += tokens[: right + 1]
            if end in job.reply or len(job.reply) >= longest:
                job.reply = job.reply[: min([*job.reply, end].index(end), longest)]
                del waiting[owner]


def _choose(logits: Tensor, voices: list[int]) -> list[int]:
    scores, tokens = (tensor.cpu() for tensor in logits.topk(_CHOICES))
    liked = scores + _likings(logits.shape[1])[torch.tensor(voices)[:, None], tokens]
    liked[scores < scores[:, :1] - _LEEWAY] = -torch.inf
    return tokens.gather(1, liked.argmax(1, keepdim=True))[:, 0].tolist()


@cache
def _likings(tokens: int) -> Tensor:
    """Gumbel noise [voices, tokens]: over the voices, it samples from the model."""
    noise = -torch.empty(VOICES, tokens).exponential_(generator=torch.Generator().manual_seed(0)).log()
    noise[0] = 0
    return noise
