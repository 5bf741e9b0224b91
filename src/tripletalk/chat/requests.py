"""What the generator is asked, for some topics and a question."""

import zlib
from functools import lru_cache
from itertools import pairwise

from tripletalk.chat.licences import common_words, licence_of
from tripletalk.chat.templates import joints_between, statement, unnamed
from tripletalk.chat.verifier import openers_for
from tripletalk.core.frames import ENTITY_SLOT, VALUE_SLOTS, Topic, describe, prompt_of
from tripletalk.core.languages.patterns import patterns_for, substitute
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Language
from tripletalk.models.decoding import VOICES
from tripletalk.models.speaker import Point, Request


def voice_for(question: str) -> int:
    """The same question always gets the same voice, and so the same reply."""
    return 1 + zlib.crc32(question.encode(errors="replace")) % (VOICES - 1)


def keyword_for(topic: Topic, slot: str) -> str:
    """What shows that the topic has been stated."""
    return topic.label.split()[-1] if topic.is_flag else slot


def request_for(topics: tuple[Topic, ...], question: str, language: Language) -> Request:
    """Only words that the verifier could accept are scored, which spares the output layer nearly all its work."""
    profile = profile_of(language)
    openers = openers_for(topics, question, profile)
    joints = [f"{'reply' if kind == 'courtesies' else kind}_openers" for kind in openers] or [""]
    joints += [joints_between(*pair) for pair in pairwise(topics)]
    return Request(
        prompt_of(describe(topics), question),
        voice_for(question),
        tuple(
            _point(topic, slot, patterns_for(topic, language).say, key, language)
            for topic, slot, key in zip(topics, VALUE_SLOTS, joints, strict=False)
        ),
        (common_words(language),),
        profile.stop,
        (openers, ENTITY_SLOT in question, tuple(topic.kind for topic in topics)),
    )


@lru_cache(maxsize=2048)
def _point(topic: Topic, slot: str, patterns: tuple[str, ...], joints: str, language: Language) -> Point:
    """`joints` is the profile's key for what may come before it. Only the first point names the entity."""
    profile, is_first = profile_of(language), slot == VALUE_SLOTS[0]
    patterns = patterns if is_first else unnamed(patterns)
    clauses = [statement(pattern, slot, named, profile) for pattern in patterns for named in {False, is_first}]
    forms = ("{r}",) * is_first + (profile.choices(joints) if joints else ())
    texts = (substitute(form, a="", b=clause, r=clause) for form in forms for clause in clauses)
    sayings = tuple(profile.sentence(text).removesuffix(profile.stop) for text in texts)
    return Point(topic, sayings, keyword_for(topic, slot), licence_of(topic, language).spelled)
