"""Replay: examples of what the model already knows, so that it does not forget."""

import random
from collections.abc import Sequence
from functools import cache

from tripletalk.core.frames import Kind, Topic
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.languages.wordings import OVERVIEW, wordings
from tripletalk.core.records import Language
from tripletalk.core.updates import Example
from tripletalk.workers.strategies.template import TemplateDialogues


@cache
def starter_topics(language: Language) -> tuple[Topic, ...]:
    """Every common attribute, some also as lists, and flags of every shape."""
    names = [name for concept, wording in wordings(language).items() if concept != OVERVIEW for name in wording.names]
    truths: tuple[Kind, ...] = ("yes", "no")
    flags = [Topic(name, truth) for name in profile_of(language).choices("starter_flags") for truth in truths]
    return (*(Topic(name, "value") for name in names), *(Topic(name, "list") for name in names[::5]), *flags * 2)


def starter_pool(language: Language, count: int, seed: int) -> list[Example]:
    topics = random.Random(seed).sample(starter_topics(language), len(starter_topics(language)))
    return TemplateDialogues(language, seed).examples(topics, count)


def replay(language: Language, earlier: Sequence[Example], count: int, seed: int) -> list[Example]:
    """Up to four fifths from earlier updates and uploaded dialogues, and the rest from the starter pool."""
    known = list(dict.fromkeys(example for example in earlier if example.language == language))
    chosen = random.Random(seed).sample(known, min(len(known), count * 4 // 5))
    chosen += starter_pool(language, count - len(chosen), seed)
    return [Example(language, "replay", example.facts, example.question, example.reply) for example in chosen]
