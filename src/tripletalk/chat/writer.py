"""Wording facts: the generator writes a frame, the verifier checks it, and the values are filled in."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tripletalk.chat.answers import Statement, Worded
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.masking import mask, question_ending
from tripletalk.chat.requests import request_for
from tripletalk.chat.selection import Selector
from tripletalk.chat.templates import template_frame, with_name
from tripletalk.chat.verifier import fault_of, verified
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic, describe, fill, prompt_of
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.records import Fact, Language
from tripletalk.core.settings import Settings
from tripletalk.models.speaker import Request, Speaker

_CACHED_FRAMES = 4096
_LONGEST_LABELS = 120


class FrameWriter:
    """One version's writer in one language. Without a speaker, templates answer.

    Frames hold no values and the writer belongs to one version, so its cache cannot go stale.
    """

    def __init__(self, speaker: Speaker | None, selector: Selector, language: Language, settings: Settings) -> None:
        self._speaker, self._language, self._profile = speaker, language, profile_of(language)
        self._selector, self._keyword_first = selector, settings.keyword_first
        self.frame = lru_cache(maxsize=_CACHED_FRAMES if settings.reply_cache else 0)(self._frame)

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
            catalogue.topic(facts[0].attribute, own, self._language) for facts, own in zip(groups, values, strict=True)
        )
        slots = {slot: own for slot, own, topic in zip(VALUE_SLOTS, values, topics, strict=False) if not topic.is_flag}
        asked = question_ending(ENTITY_SLOT.join(mask(piece, slots) for piece in question.split(ENTITY_SLOT)))
        frame = self.frame(topics, asked)
        chosen = frame or template_frame(topics, self._language)
        chosen = with_name(chosen, self._profile) if name_entity else chosen
        text = fill(chosen, {ENTITY_SLOT: entity, **{slot: self._profile.listing(own) for slot, own in slots.items()}})
        if name_entity and ENTITY_SLOT not in chosen:
            text = substitute(self._profile.replies["about"], entity=entity, text=text)
        return Worded(text, tuple(fact for facts in groups for fact in facts), "model" if frame else "template")

    def attempts(self, topics: tuple[Topic, ...], question: str) -> Iterator[Request]:
        """In the order tried: the question's own voice, keyword-first, and the plain voice without the question."""
        request = request_for(topics, question, self._language)
        order = self._keyword_first if self._speaker and self._speaker.takes_cues else "off"
        if order != "first":
            yield request
        if order != "off":
            guide = self._selector.guides([(question, [topic.label for topic in topics])], self._language)[0]
            yield request._replace(guide=guide, strict=True)
        if order == "first":
            yield request
        yield request._replace(
            prompt=prompt_of(describe(topics), f"{topics[0].label}?"), voice=0, manner=None, strict=True
        )

    def _frame(self, topics: tuple[Topic, ...], question: str) -> str | None:
        """The first attempt that the verifier accepts."""
        speaker, labels = self._speaker, SLOT.sub("", "".join(topic.label for topic in topics))
        if speaker is None or len(labels) > _LONGEST_LABELS or language_of(labels) != self._language:
            return None
        # Where the verifier cannot follow even the template, it could accept only a frame that garbles the name.
        if not speaker.can_write(labels) or fault_of(template_frame(topics, self._language), topics, self._language):
            return None
        attempts = self.attempts(topics, question)
        frames = (verified(speaker.say(request), topics, self._language, question) for request in attempts)
        frame = next(filter(None, frames), None)
        if frame and len(topics) > 1 and not {"yes", "no"} <= {topic.kind for topic in topics}:
            return re.sub(self._profile.text("contrast"), self._profile.text("plain_joint"), frame)
        return frame
