"""Continuation: the open-domain model carries on from a template reply."""

from collections.abc import Sequence
from dataclasses import replace

from tripletalk.chat.descriptions import sentences_of
from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import ENTITY_SLOT, SLOTS, fill, topics_of
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.updates import Example
from tripletalk.models.decoding import VOICES
from tripletalk.models.speaker import Speaker


def continued(examples: Sequence[Example], chatter: Speaker) -> list[Example]:
    """Those whose continuation the verifier accepts, which leaves offers of further help."""
    if not examples:
        return []
    profile = profile_of(examples[0].language)
    fillers = dict(zip(SLOTS, ("", *profile.choices("suggestions")), strict=False)) | {
        ENTITY_SLOT: profile.text("stand_in")
    }
    endings = chatter.say_all(
        [(fill(example.reply, fillers), index % VOICES, ()) for index, example in enumerate(examples)]
    )
    longer = [
        replace(example, strategy="continuation", reply=example.reply + profile.space + sentences_of(ending)[-1])
        for example, ending in zip(examples, endings, strict=True)
        if ending
    ]
    return [e for e in longer if fault_of(e.reply, topics_of(e.facts), e.language, e.question) is None]
