"""Wording facts: the generator writes a frame, the verifier checks it, and the values are filled in."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from tripletalk.chat.answers import Statement, Worded
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.masking import mask, question_ending
from tripletalk.chat.templates import template_frame
from tripletalk.chat.verifier import verified
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic, describe, fill, prompt_of
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Fact, Language
from tripletalk.core.text import has_han
from tripletalk.core.values import kind_of
from tripletalk.models.decoding import VOICES
from tripletalk.models.speaker import Speaker

_CACHED_FRAMES = 4096


def voice_for(question: str) -> int:
    """The same question always gets the same voice, and so the same reply."""
    return zlib.crc32(question.encode()) % VOICES


class FrameWriter:
    """One version's writer in one language. Without a speaker, templates answer.

    Frames hold no values and the writer belongs to one version, so its cache cannot go stale.
    """

    def __init__(self, speaker: Speaker | None, language: Language, cache: bool) -> None:
        self._speaker, self._language, self._profile = speaker, language, profile_of(language)
        self.frame = lru_cache(maxsize=_CACHED_FRAMES if cache else 0)(self._frame)

    def word(self, statement: Statement, catalogue: Catalogue) -> list[Worded]:
        size = len(VALUE_SLOTS)
        return [
            self._word(
                statement.groups[start : start + size],
                statement.question,
                statement.name_entity and not start,
                catalogue,
            )
            for start in range(0, len(statement.groups), size)
        ]

    def _word(self, groups: Sequence[Sequence[Fact]], question: str, name_entity: bool, catalogue: Catalogue) -> Worded:
        entity, values = groups[0][0].entity, [[fact.value for fact in facts] for facts in groups]
        topics = tuple(
            Topic(catalogue.label(facts[0].attribute, self._language), kind_of(own))
            for facts, own in zip(groups, values, strict=True)
        )
        slots = {slot: own for slot, own, topic in zip(VALUE_SLOTS, values, topics, strict=False) if not topic.is_flag}
        asked = question_ending(ENTITY_SLOT.join(mask(piece, slots) for piece in question.split(ENTITY_SLOT)))
        frame = self.frame(topics, asked)
        chosen = frame or template_frame(topics, self._language)
        text = fill(chosen, {ENTITY_SLOT: entity, **{slot: self._profile.listing(own) for slot, own in slots.items()}})
        if name_entity and ENTITY_SLOT not in chosen:
            text = substitute(self._profile.replies["about"], entity=entity, text=text)
        return Worded(text, tuple(fact for facts in groups for fact in facts), "model" if frame else "template")

    def _frame(self, topics: tuple[Topic, ...], question: str) -> str | None:
        """A verified frame. If the question's own voice fails, the plain one tries without the question."""
        speaker, facts = self._speaker, describe(topics)
        labels = SLOT.sub("", "".join(topic.label for topic in topics))
        if (
            speaker is None
            or len(labels) > 120
            or has_han(labels) != (self._language == "zh")
            or not speaker.can_write(labels)
        ):
            return None
        hints = [template_frame(topics, self._language)]
        for prompt, voice in (
            (prompt_of(facts, question), voice_for(question)),
            (prompt_of(facts, f"{topics[0].label}?"), 0),
        ):
            if frame := verified(speaker.say(prompt, voice, facts, hints), topics, self._language, question):
                return frame
        return None
