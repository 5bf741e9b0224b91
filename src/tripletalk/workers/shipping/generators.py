"""The shipped knowledge and small-talk adapters."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from wordfreq import top_n_list

from tripletalk.chat.selection import Selector
from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.frames import Kind, Topic
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.records import Language
from tripletalk.core.updates import Example
from tripletalk.models.adapters import stamp
from tripletalk.models.generator import Generator
from tripletalk.models.parts import Part
from tripletalk.models.tuning import FIRST_RATE, tune
from tripletalk.workers.lessons import guide_width, lessons_of
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues
from tripletalk.workers.strategies.replay import starter_pool, starter_topics
from tripletalk.workers.strategies.supported import dialogue_examples
from tripletalk.workers.strategies.template import TemplateDialogues

# The share of the examples, made anew for each pass, and the learning rate.
_PASSES = ((1.0, FIRST_RATE), (0.5, FIRST_RATE / 2))
_STARTER_EXAMPLES = 5500
_COPYING_EXAMPLES = 3500
_HUMAN_EXAMPLES = 1200
_SAME_REPLY = 8
_SMALL_TALK_PASSES = 4
_FLAG_PREFIXES = {"en": ("has ", "is ", "offers ", ""), "zh": ("有", "可", "是否", "支持", "")}


def train_knowledge(
    generator: Generator, selector: Selector, language: Language, data: Path, on_step: Callable[[float, float], None]
) -> Part:
    adapter = generator.new_adapter(cue_width=guide_width(selector))
    for seed, (share, rate) in enumerate(_PASSES):
        lessons = lessons_of(knowledge_examples(language, data, share, seed), generator, selector)
        adapter = tune(generator, adapter, lessons, rate, on_step, seed)
    return Part(adapter, stamp(generator.name))


def knowledge_examples(language: Language, data: Path, share: float, seed: int) -> list[Example]:
    """Attributes named by random words teach the model to copy a name that it has never seen."""
    starter, copying, human = (
        round(count * share) for count in (_STARTER_EXAMPLES, _COPYING_EXAMPLES, _HUMAN_EXAMPLES)
    )
    topics = random_topics(language, copying, seed)
    return [
        *starter_pool(language, starter, seed),
        *TemplateDialogues(language, seed).examples(topics, copying, [*topics, *starter_topics(language)]),
        *old_domain_examples(language, data)[:: -1 if seed else 1][:human],
    ]


def train_small_talk(
    generator: Generator, language: Language, data: Path, on_step: Callable[[float, float], None]
) -> Part:
    exchanges = [generator.exchange(*pair) for pair in training_pairs(language, data)] * _SMALL_TALK_PASSES
    return Part(tune(generator, generator.new_adapter(), exchanges, FIRST_RATE, on_step), stamp(generator.name))


def old_domain_examples(language: Language, data: Path) -> list[Example]:
    """The old domain's human replies, shuffled, with the commonest ones thinned out."""
    seen: Counter[tuple[str, str]] = Counter()
    examples = []
    for dialogue in read_dialogues(data / OLD_DOMAINS[language] / "train.jsonl.gz"):
        for example in dialogue_examples(dialogue, "human"):
            seen[example.facts, example.reply] += 1
            if seen[example.facts, example.reply] <= _SAME_REPLY and example.language == language:
                examples.append(example)
    return random.Random(0).sample(examples, len(examples))


def random_words(language: Language) -> list[str]:
    return [word for word in top_n_list(language, 12000)[150:] if word.isalpha() and language_of(word) == language]


def random_topics(language: Language, count: int, seed: int = 0) -> list[Topic]:
    chance, profile, words = random.Random(seed), profile_of(language), random_words(language)
    kinds: tuple[Kind, ...] = ("value",) * 7 + ("list", "yes", "no")
    topics = []
    for _ in range(count):
        label, kind = profile.space.join(chance.sample(words, chance.choice((1, 1, 2, 2, 2, 3)))), chance.choice(kinds)
        topics.append(Topic((chance.choice(_FLAG_PREFIXES[language]) if kind in ("yes", "no") else "") + label, kind))
    return topics
