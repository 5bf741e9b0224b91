"""Correction: where the active model's own reply would be refused, it is shown one that passes."""

from collections.abc import Sequence
from dataclasses import replace

from tripletalk.chat.requests import request_for
from tripletalk.chat.verifier import verified
from tripletalk.core.frames import topics_of
from tripletalk.core.updates import Example
from tripletalk.models.speaker import Speaker


def corrected(examples: Sequence[Example], speaker: Speaker) -> list[Example]:
    """One for each example that the speaker gets wrong when it may use any word.

    A template never shows how to go on from a start that only the model would choose: "They" before a phone number.
    So the same voice writes again, held to the known paths. If that fails too, the example's own reply stands.
    """
    requests = [request_for(topics_of(e.facts), e.question, e.language) for e in examples]
    frames = speaker.say_all([request._replace(words=()) for request in requests])
    failed = [row for row, frame in enumerate(frames) if not _passed(frame, examples[row])]
    retries = speaker.say_all([requests[row]._replace(strict=True) for row in failed])
    return [
        replace(examples[row], strategy="correction", reply=_passed(frame, examples[row]) or examples[row].reply)
        for row, frame in zip(failed, retries, strict=True)
    ]


def _passed(frame: str, example: Example) -> str | None:
    return verified(frame, topics_of(example.facts), example.language, example.question)
