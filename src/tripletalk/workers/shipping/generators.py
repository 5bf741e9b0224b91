"""The shipped knowledge and small-talk adapters."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from wordfreq import top_n_list

from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.frames import Kind, Topic, prompt_of
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.records import Language
from tripletalk.core.updates import Example
from tripletalk.models.adapters import Purpose, stamp
from tripletalk.models.generator import Generator
from tripletalk.models.parts import Part
from tripletalk.models.tuning import tune
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues
from tripletalk.workers.strategies.replay import starter_pool, starter_topics
from tripletalk.workers.strategies.supported import dialogue_examples
from tripletalk.workers.strategies.template import TemplateDialogues

_STARTER_EXAMPLES = 6000
_COPYING_EXAMPLES = 4000
_SAME_REPLY = 4
_SMALL_TALK_PASSES = 4
_FLAG_PREFIXES = {"en": ("has ", "is ", "offers ", ""), "zh": ("有", "可", "是否", "支持", "")}


def train_adapter(
    generator: Generator, purpose: Purpose, language: Language, data: Path, on_step: Callable[[float, float], None]
) -> Part:
    if purpose == "small-talk":
        pairs = list(training_pairs(language, data)) * _SMALL_TALK_PASSES
    else:
        examples = [*starter_pool(language, _STARTER_EXAMPLES, 0), *_copying(language), *_human(language, data)]
        pairs = [(prompt_of(example.facts, example.question), example.reply) for example in examples]
    return Part(tune(generator, generator.new_adapter(), pairs, 1.5e-3, on_step), stamp(generator.name))


def _human(language: Language, data: Path) -> list[Example]:
    """The old domain's replies, with the commonest ones thinned out."""
    seen: Counter[str] = Counter()
    examples = []
    for dialogue in read_dialogues(data / OLD_DOMAINS[language] / "train.jsonl.gz"):
        for example in dialogue_examples(dialogue, "human"):
            seen[example.reply] += 1
            if seen[example.reply] <= _SAME_REPLY and example.language == language:
                examples.append(example)
    return examples


def _copying(language: Language) -> list[Example]:
    """Attributes named by random words teach the model to copy a name that it has never seen."""
    topics = random_topics(language, _COPYING_EXAMPLES)
    return TemplateDialogues(language, 1).examples(topics, len(topics), [*topics, *starter_topics(language)])


def random_words(language: Language) -> list[str]:
    return [word for word in top_n_list(language, 12000)[150:] if word.isalpha() and language_of(word) == language]


def random_topics(language: Language, count: int) -> list[Topic]:
    chance, profile, words = random.Random(0), profile_of(language), random_words(language)
    kinds: tuple[Kind, ...] = ("value",) * 7 + ("list", "yes", "no")
    topics = []
    for _ in range(count):
        label, kind = profile.space.join(chance.sample(words, chance.choice((1, 1, 2, 2, 2, 3)))), chance.choice(kinds)
        topics.append(Topic((chance.choice(_FLAG_PREFIXES[language]) if kind in ("yes", "no") else "") + label, kind))
    return topics
