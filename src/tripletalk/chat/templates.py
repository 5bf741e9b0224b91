"""Frames put together from patterns: the fallback reply, and the replies of synthetic dialogues."""

from collections.abc import Sequence

from tripletalk.core.frames import ENTITY_SLOT, VALUE_SLOTS, Topic
from tripletalk.core.languages.patterns import patterns_for, substitute
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language


def statement(pattern: str, slot: str, named: bool, profile: Profile) -> str:
    if named:
        return substitute(pattern, v=slot, e=ENTITY_SLOT, es=ENTITY_SLOT + profile.text("possessive"))
    return substitute(pattern, v=slot, e=profile.text("pronoun"), es=profile.text("possessive_pronoun"))


def template_frame(topics: Sequence[Topic], language: Language) -> str:
    """One plain sentence for each topic."""
    profile = profile_of(language)
    return profile.space.join(
        profile.sentence(statement(patterns_for(topic, language).say[0], slot, True, profile))
        for topic, slot in zip(topics, VALUE_SLOTS, strict=False)
    )
