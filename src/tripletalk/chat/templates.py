"""Frames put together from patterns: the fallback reply, and the replies of synthetic dialogues."""

import re
from collections.abc import Sequence

from tripletalk.core.frames import ENTITY_SLOT, VALUE_SLOTS, Topic
from tripletalk.core.languages.patterns import patterns_for, substitute
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language


def statement(pattern: str, slot: str, named: bool, profile: Profile) -> str:
    if named:
        return substitute(pattern, v=slot, e=ENTITY_SLOT, es=ENTITY_SLOT + profile.text("possessive"))
    return substitute(pattern, v=slot, e=profile.text("pronoun"), es=profile.text("possessive_pronoun"))


def with_name(frame: str, profile: Profile) -> str:
    """With the entity's slot in place of a pronoun that opens the frame."""
    if ENTITY_SLOT not in frame:
        for key, name in (("pronoun", ENTITY_SLOT), ("possessive_pronoun", ENTITY_SLOT + profile.text("possessive"))):
            frame = re.sub(f"^{profile.text(key).capitalize()} ", f"{name} ", frame)
    return frame


def unnamed(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Those that suit a later clause, where the entity has been named already."""
    return tuple(pattern for pattern in patterns if ENTITY_SLOT not in pattern) or patterns


def joints_between(first: Topic, second: Topic) -> str:
    """The profile's key for the ways to join their clauses."""
    return "contrast_joints" if (first.kind == "no") != (second.kind == "no") else "reply_joints"


def template_frame(topics: Sequence[Topic], language: Language) -> str:
    """One plain sentence for each topic. A full stop in its name, as in "no. of seats", begins no other."""
    profile = profile_of(language)
    clauses = (
        statement(patterns_for(topic, language).say[0], slot, True, profile)
        for topic, slot in zip(topics, VALUE_SLOTS, strict=False)
    )
    return profile.space.join(profile.closed(text[0].upper() + text[1:]) for text in clauses)
