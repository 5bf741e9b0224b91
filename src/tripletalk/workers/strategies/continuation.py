"""Continuation: the open-domain model carries on from a template reply."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

from tripletalk.chat.descriptions import sentences_of
from tripletalk.chat.small_talk_filter import is_safe
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import ENTITY_SLOT, SLOTS, fill, topics_of
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.updates import Example
from tripletalk.models.decoding import VOICES
from tripletalk.models.speaker import Request, Speaker


def continued(examples: Sequence[Example], chatter: Speaker) -> list[Example]:
    """Those whose continuation the verifier accepts, which leaves offers of further help.

    The model is given a word or two to start from. Left to itself, it asks what the user thinks.
    """
    if not examples:
        return []
    profile = profile_of(examples[0].language)
    fillers = dict(zip(SLOTS, ("", *profile.choices("suggestions")), strict=False))
    fillers[ENTITY_SLOT] = profile.text("stand_in")
    leads, words = (
        list(islice(cycle(profile.choices("offer_leads")), len(examples))),
        (pool_of(profile.language).words,),
    )
    requests = [
        Request(fill(e.question, fillers), index % VOICES, words=words, opening=f"{fill(e.reply, fillers)} {lead}")
        for index, (e, lead) in enumerate(zip(examples, leads, strict=True))
    ]
    longer = [
        replace(example, strategy="continuation", reply=example.reply + profile.space + offer)
        for example, lead, ending in zip(examples, leads, chatter.say_all(requests), strict=True)
        for offer in sentences_of(lead + profile.space * ending[:1].isalpha() + ending)[:1]
        if is_safe(offer, example.language)
    ]
    return [e for e in longer if fault_of(e.reply, topics_of(e.facts), e.language, e.question) is None]
