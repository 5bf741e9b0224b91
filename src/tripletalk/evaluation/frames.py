"""Scoring a version's writer on held-out examples, through the code that serves."""

from collections.abc import Sequence
from typing import NamedTuple

from tripletalk.chat.runtime import Version
from tripletalk.chat.verifier import verified
from tripletalk.chat.writer import voice_for
from tripletalk.core.frames import prompt_of, topics_of
from tripletalk.core.updates import Example


class FrameScores(NamedTuple):
    """`valid` is the share of first attempts that the verifier accepts, and `verified` the share of replies that
    need no template. They are counted apart so that a fallback cannot hide a bad model."""

    perplexity: float
    valid: float
    verified: float


def pairs_of(examples: Sequence[Example]) -> list[tuple[str, str]]:
    return [(prompt_of(example.facts, example.question), example.reply) for example in examples]


def score_frames(version: Version, examples: Sequence[Example], written: int) -> FrameScores | None:
    """Perplexity on all the examples, which share a language, and frames for the first `written`.

    None if the version has no adapter for the base in use.
    """
    language, sample = examples[0].language, examples[:written]
    speaker = version.speaker(language)
    if speaker is None:
        return None
    frames = speaker.say_all([(prompt_of(e.facts, e.question), voice_for(e.question), [e.reply]) for e in sample])
    faulty = [
        e
        for e, frame in zip(sample, frames, strict=True)
        if not verified(frame, topics_of(e.facts), language, e.question)
    ]
    lost = sum(version.writer(language).frame(topics_of(e.facts), e.question) is None for e in faulty)
    return FrameScores(speaker.perplexity(pairs_of(examples)), 1 - len(faulty) / len(sample), 1 - lost / len(sample))
