"""Scoring a version's writer on held-out examples, through the code that serves."""

from collections.abc import Sequence
from typing import NamedTuple

from tripletalk.chat.requests import request_for
from tripletalk.chat.runtime import Version
from tripletalk.chat.verifier import verified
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
    """Perplexity on all the examples, which share a language, and frames for `written` of them.

    None if the version has no adapter for the base in use.
    """
    language = examples[0].language
    speaker = version.speaker(language)
    if speaker is None:
        return None
    asked = [(topics_of(e.facts), e.question) for e in examples[:: max(1, len(examples) // written)][:written]]
    frames = speaker.say_all([request_for(topics, question, language) for topics, question in asked])
    faulty = [
        (topics, question)
        for (topics, question), frame in zip(asked, frames, strict=True)
        if not verified(frame, topics, language, question)
    ]
    lost = sum(version.writer(language).frame(topics, question) is None for topics, question in faulty)
    return FrameScores(speaker.perplexity(pairs_of(examples)), 1 - len(faulty) / len(asked), 1 - lost / len(asked))
