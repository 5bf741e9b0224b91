"""What the generator is asked, for some topics and a question."""

import zlib
from functools import lru_cache

from tripletalk.chat.licences import common_words, licence_of
from tripletalk.chat.templates import statement
from tripletalk.chat.verifier import openers_for
from tripletalk.core.frames import ENTITY_SLOT, VALUE_SLOTS, Topic, describe, prompt_of
from tripletalk.core.languages.patterns import patterns_for
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Language
from tripletalk.models.decoding import VOICES
from tripletalk.models.speaker import Point, Request


def voice_for(question: str) -> int:
    """The same question always gets the same voice, and so the same reply."""
    return zlib.crc32(question.encode(errors="replace")) % VOICES


def request_for(topics: tuple[Topic, ...], question: str, language: Language) -> Request:
    """Only words that the verifier could accept are scored, which spares the output layer nearly all its work."""
    openers = openers_for(topics, question, profile_of(language))
    return Request(
        prompt_of(describe(topics), question),
        voice_for(question),
        tuple(_point(topic, patterns_for(topic, language).say, language) for topic in topics),
        (common_words(language), *(licence_of(topic, language).spelled for topic in topics)),
        (openers, ENTITY_SLOT in question, tuple(topic.kind for topic in topics)),
    )


@lru_cache(maxsize=2048)
def _point(topic: Topic, patterns: tuple[str, ...], language: Language) -> Point:
    profile = profile_of(language)
    clauses = [statement(pattern, VALUE_SLOTS[0], named, profile) for pattern in patterns for named in (True, False)]
    sayings = (*map(profile.sentence, clauses), *(f" {clause}" for clause in clauses))
    return Point(topic, sayings, topic.label.split()[-1] if topic.is_flag else "")
