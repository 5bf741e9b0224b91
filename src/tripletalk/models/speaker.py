"""One adapter on one generator, ready to serve."""

from collections.abc import Sequence

import torch

from tripletalk.models import lora
from tripletalk.models.batching import Batcher
from tripletalk.models.decoding import Job, decode
from tripletalk.models.generator import Generator

_MOST_SUBJECTS = 4096
_DRAFTS_KEPT = 6


class Speaker:
    """Thread-safe. It drafts each reply from its earlier ones on the same subject."""

    def __init__(self, generator: Generator, adapter: lora.Adapter) -> None:
        self._generator = generator
        self._adapter = lora.for_serving(adapter, *generator.hardware)
        self._batcher = Batcher(self._decode)
        self._earlier: dict[str, list[tuple[int, list[int]]]] = {}

    def say(self, prompt: str, voice: int = 0, subject: str = "", hints: Sequence[str] = ()) -> str:
        """`hints` are likely replies. They, and the replies remembered under `subject`, only save time."""
        job = self._job(prompt, voice, subject, hints)
        self._batcher(job)
        if len(self._earlier) > _MOST_SUBJECTS:
            self._earlier = {}
        others = [entry for entry in self._earlier.get(subject, ()) if entry != (voice, job.reply)]
        self._earlier[subject] = [(voice, job.reply), *others[: _DRAFTS_KEPT * 2]]
        return self._generator.vocabulary.decode(job.reply)

    def say_all(self, prompts: Sequence[tuple[str, int, Sequence[str]]]) -> list[str]:
        """As `say` does for many callers at once. Each entry is a prompt, a voice and hints."""
        jobs = [self._job(prompt, voice, "", hints) for prompt, voice, hints in prompts]
        for start in range(0, len(jobs), 8):
            self._decode(jobs[start : start + 8])
        return [self._generator.vocabulary.decode(job.reply) for job in jobs]

    @torch.inference_mode()
    def perplexity(self, pairs: Sequence[tuple[str, str]]) -> float:
        """Of the replies to the prompts, per token."""
        exchanges = [self._generator.exchange(*pair) for pair in pairs]
        return self._generator.token_losses(self._adapter, exchanges).mean().exp().item()

    def can_write(self, text: str) -> bool:
        """False if the tokeniser would lose some of it, as BERT's does rare characters and capitals."""
        vocabulary = self._generator.vocabulary
        return vocabulary.decode(vocabulary.encode(text)) == text

    def _job(self, prompt: str, voice: int, subject: str, hints: Sequence[str]) -> Job:
        vocabulary = self._generator.vocabulary
        earlier = sorted(self._earlier.get(subject, ()), key=lambda entry: entry[0] != voice)[:_DRAFTS_KEPT]
        return Job(vocabulary.prompt(prompt), voice, [*(reply for _, reply in earlier), *map(vocabulary.encode, hints)])

    def _decode(self, jobs: Sequence[Job]) -> Sequence[Job]:
        decode(self._generator, self._adapter, jobs)
        return jobs
