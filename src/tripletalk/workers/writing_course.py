"""Teaching one language's generator to talk about new attributes."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.frames import Topic
from tripletalk.core.records import Language
from tripletalk.core.updates import Example, UpdateOptions
from tripletalk.evaluation.frames import pairs_of
from tripletalk.models.adapters import adapter_name, stamp
from tripletalk.models.parts import Part
from tripletalk.models.tuning import best_blend, tune
from tripletalk.store.store import Store
from tripletalk.workers.material import Material
from tripletalk.workers.strategies.continuation import continued
from tripletalk.workers.strategies.replay import replay, starter_pool, starter_topics
from tripletalk.workers.strategies.retrieval import Retriever
from tripletalk.workers.strategies.template import TemplateDialogues

_EXAMPLES_PER_TOPIC = 24
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 120, 400
_HELD_OUT = 64
_VALIDATION = 40
_CONTINUED = 24
_RATE = 3e-4
# A base without an adapter first has to learn what a frame is.
_FIRST_COURSE = 2400
_FIRST_RATE = 1.5e-3


@dataclass(frozen=True)
class Course:
    """What to train on, and examples kept from it: to choose how far to go, and for the gate."""

    language: Language
    examples: list[Example]
    validation: list[Example]
    held_out_new: list[Example]
    held_out_old: list[Example]


def new_topics(material: Material, active: Version, language: Language) -> list[Topic]:
    """Those that the active adapter has not learned. New passages or dialogues make every topic new."""
    part = active.adapter("knowledge", language)
    about = part.about if part else {}
    has_text = material.passages[language] or material.uploaded[language]
    if has_text and about.get("material") != material.digest(language):
        return material.topics[language]
    learned = {Topic(*topic) for topic in about.get("topics", ())}
    return [topic for topic in material.topics[language] if topic not in learned]


def synthesise(
    store: Store,
    material: Material,
    active: Version,
    language: Language,
    topics: Sequence[Topic],
    options: UpdateOptions,
) -> Course:
    """Seeded by the active version, so that the same update makes the same examples."""
    seed, strategies = 1000 + active.id * 10, options.strategies or ("template", "continuation", "retrieval")
    # An update that an admin starts always trains, even on an empty store.
    topics = topics or starter_topics(language)[::200]
    topics = random.Random(seed).sample(list(topics), len(topics))
    count = min(_MOST_EXAMPLES, max(_FEWEST_EXAMPLES, _EXAMPLES_PER_TOPIC * len(topics)))
    writer = TemplateDialogues(language, seed)
    templates = writer.examples(topics, count + _HELD_OUT + _VALIDATION, material.topics[language])
    # The last ones found are the rarest, and would be no fair sample.
    random.Random(seed).shuffle(templates)
    held_out, templates = _split(templates, min(_HELD_OUT, len(templates) // 3))
    validation, templates = _split(templates, min(_VALIDATION, len(templates) // 3))
    new = templates if "template" in strategies else []
    if "continuation" in strategies and (chatter := active.chatter(language)):
        new = new + continued(templates[:_CONTINUED], chatter)
    if "retrieval" in strategies:
        retriever = Retriever(store, material.catalogue, active.selector, language, seed)
        retrieved = retriever.examples(material.passages[language], count)
        also_held_out, retrieved = _split(retrieved, min(_HELD_OUT // 2, len(retrieved) // 5))
        held_out, new = held_out + also_held_out, new + retrieved
    # The strategies asked for may have had no material.
    new = new or templates
    earlier = [example for example in store.versions.examples(active.id) if example.strategy == "template"]
    old = replay(
        language, [*earlier, *material.uploaded[language]], round(len(new) * options.replay_ratio) + _HELD_OUT, seed
    )
    held_out_old, old = _split(random.Random(seed).sample(old, len(old)), _HELD_OUT)
    if active.adapter("knowledge", language) is None:
        old += starter_pool(language, _FIRST_COURSE, seed + 1)
    unseen = {(example.facts, example.question, example.reply) for example in (*validation, *held_out, *held_out_old)}
    examples = [e for e in (*new, *old) if (e.facts, e.question, e.reply) not in unseen]
    return Course(language, examples, validation, held_out or held_out_old, held_out_old)


def teach(
    course: Course, material: Material, active: Version, bases: Bases, on_step: Callable[[float, float], None]
) -> dict[str, Part]:
    language, generator = course.language, bases.generator(course.language)
    start = active.adapter("knowledge", language)
    adapter = start.tensors if start else generator.new_adapter()
    tuned = tune(generator, adapter, pairs_of(course.examples), _RATE if start else _FIRST_RATE, on_step)
    if start:
        tuned = best_blend(generator, adapter, tuned, pairs_of(course.validation))
    learned = {*map(tuple, start.about.get("topics", ()) if start else ()), *material.topics[language]}
    about = {**stamp(generator.name), "topics": sorted(learned), "material": material.digest(language)}
    parts = {adapter_name("knowledge", language): Part(tuned, about)}
    if active.adapter("small-talk", language) is None:
        chatty = tune(
            generator,
            generator.new_adapter(),
            list(training_pairs(language)),
            _FIRST_RATE,
            lambda _, loss: on_step(1, loss),
        )
        parts[adapter_name("small-talk", language)] = Part(chatty, stamp(generator.name))
    return parts


def _split(examples: list[Example], held_out: int) -> tuple[list[Example], list[Example]]:
    cut = max(0, len(examples) - held_out)
    return examples[cut:], examples[:cut]
