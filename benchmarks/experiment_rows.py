"""The ways to update that the experiment compares."""

import random
import re
from dataclasses import replace
from itertools import cycle, islice

import torch

from tripletalk.chat.licences import content_of
from tripletalk.chat.runtime import Version
from tripletalk.chat.verifier import verified
from tripletalk.core.frames import SLOT, describe, topics_of
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.languages.wordings import concepts_named, wordings
from tripletalk.core.records import Weights
from tripletalk.core.updates import Example, UpdateOptions
from tripletalk.models.adapters import adapter_name, stamp
from tripletalk.models.parts import Part, pack
from tripletalk.models.tuning import FIRST_RATE, tune
from tripletalk.workers.lessons import exchanges_of, guide_width, lessons_of
from tripletalk.workers.shipping.generators import old_domain_examples, random_topics
from tripletalk.workers.strategies.template import TemplateDialogues
from tripletalk.workers.synthesis import Course, Split, course_size, replayed, split_of, synthesise
from tripletalk.workers.writing_course import RATE, new_topics, teach

START_HUMAN, START_TEMPLATES = 700, 400
# GPT-2 is slower than BERT to learn to copy a name.
START_COPYING = {"en": 8000, "zh": 2400}
REWRITES = 3


def version_with(bases, language, part, seed=0):
    """Its id seeds the updates that start from it."""
    return Version(bases, Weights(seed, {adapter_name("knowledge", language): pack(part)}))


def untuned(bases, language):
    generator = bases.generator(language)
    return version_with(bases, language, Part(generator.new_adapter(), stamp(generator.name)))


def train_frames(bases, language):
    """An adapter that can write frames about attributes named by random words, and knows no domain."""
    generator, selector = bases.generator(language), Version(bases, Weights()).selector
    count = START_COPYING[language]
    examples = TemplateDialogues(language).examples(random_topics(language, count), count)
    adapter = generator.new_adapter(cue_width=guide_width(selector))
    return Part(tune(generator, adapter, lessons_of(examples, generator, selector), FIRST_RATE), stamp(generator.name))


def train_start(bases, data, language, frames, seed):
    """Then the old domain alone. The shipped adapters have met the new domains' attribute names."""
    generator, selector = bases.generator(language), Version(bases, Weights()).selector
    human = old_domain_examples(language, data)
    topics = list(dict.fromkeys(topic for example in human for topic in topics_of(example.facts)))
    examples = [*(human * 3)[:START_HUMAN], *TemplateDialogues(language, seed).examples(topics, START_TEMPLATES)]
    tuned = tune(generator, frames.tensors, lessons_of(examples, generator, selector), FIRST_RATE / 2, seed=seed)
    return Part(tuned, {**frames.about, "topics": topics})


def update(bases, start, language, store, material, strategies=None, replay_ratio=1.0):
    """As the service does it, without the gate."""
    topics = new_topics(material, start.adapter("knowledge", language), language)
    course = synthesise(store, material, start, language, topics, UpdateOptions(strategies, replay_ratio))
    return taught(bases, start, material, course)


def taught(bases, start, material, course):
    part = teach(course, material, start, bases, lambda *_: None)
    return version_with(bases, course.language, part, start.id)


def by_strategies(strategies, replay_ratio, passages=False):
    def row(bases, start, domain):
        store, material = domain.with_passages if passages else domain.triples
        return update(bases, start, domain.language, store, material, strategies, replay_ratio)

    return row


def from_examples(make, replay_ratio):
    """As many examples as an update makes, and the same training."""

    def row(bases, start, domain):
        material, language = domain.triples[1], domain.language
        topics, examples = material.topics[language], make(start, domain)
        count = course_size(topics)
        parts = split_of(random.Random(start.id).sample(examples, len(examples)), min(32, len(examples) // 10), 0)
        new = Split(list(islice(cycle(parts.training), count)), parts.validation, [])
        # Course.examples would drop a repeated human exchange that is also in the validation set.
        new = new._replace(validation=[replace(e, question=f"{e.question} ") for e in new.validation])
        old = replayed(material, start, language, topics, round(count * replay_ratio), [])
        return taught(bases, start, material, Course(language, new, old))

    return row


def transplanted(start, domain, rewrite):
    """Old exchanges about one attribute, each given a new one and rewritten by `rewrite`, where that is supported."""
    material, language, chance = domain.triples[1], domain.language, random.Random(start.id)
    old = [example for example in material.uploaded[language] if len(topics_of(example.facts)) == 1]
    made, topics = [], material.topics[language]
    for topic in islice(cycle(topics), 8 * course_size(topics)):
        alike = [e for e in old if topics_of(e.facts)[0].kind == topic.kind] or old
        example = chance.choice(alike)
        question = replaced(example.question, topics_of(example.facts)[0].label, topic.label)
        frames = (verified(reply, [topic], language, question) for reply in rewrite(example, topic))
        if options := [Example(language, "old", describe([topic]), question, frame) for frame in frames if frame]:
            made.append(options[:REWRITES])
    return made[: course_size(topics)]


def replaced(text, old, new):
    return re.sub(re.escape(old), lambda _: new, text, flags=re.IGNORECASE)


def swapped(start, domain):
    """Names and values are slots, so swapping the entity means swapping the attribute's name where it is spelled."""

    def rewrite(example, topic):
        return [replaced(example.reply, topics_of(example.facts)[0].label, topic.label)]

    return [options[0] for options in transplanted(start, domain, rewrite)]


def rewritten(start, domain):
    """The old reply's content words give way to each synonym of the new attribute, and the model picks one."""
    profile, model = profile_of(domain.language), start.speaker(domain.language).model

    def rewrite(example, topic):
        pieces = re.findall(rf"{SLOT.pattern[1:-1]}|[a-zA-Z']+|.", example.reply)
        content = [index for index, piece in enumerate(pieces) if content_of(piece, profile)]
        synonyms = [name for c in concepts_named(topic.label) for name in wordings(domain.language)[c].names]
        return [
            profile.sentence("".join([*pieces[: content[0]], name, *pieces[content[-1] + 1 :]]))
            for name in dict.fromkeys([topic.label, *synonyms])
            if content
        ]

    @torch.no_grad()
    def likeliest(options):
        if len(options) == 1:
            return options[0]
        return min(options, key=lambda option: model.token_losses(exchanges_of([option], model.generator)).mean())

    return list(map(likeliest, transplanted(start, domain, rewrite)))


def slots_off(bases, start, domain):
    """Template and replay with values written out, as published."""
    (store, material), language = domain.triples, domain.language
    course = synthesise(store, material, start, language, material.topics[language], UpdateOptions(("template",)))
    generator = bases.generator(language)
    exchanges = exchanges_of([*map(domain.written_out, course.examples)], generator)
    tuned = tune(generator, start.adapter("knowledge", language).tensors, exchanges, RATE)
    return version_with(bases, language, Part(tuned, stamp(generator.name)))


NONE, TRIPLES, PASSAGES, HUMAN = "No update", "Default, triples alone", "Default, with passages", "Human dialogues"
UNTUNED, SLOTS_OFF = "Untuned base", "Template + replay, slots off"
ROWS = {
    UNTUNED: lambda bases, start, domain: untuned(bases, domain.language),
    NONE: lambda bases, start, domain: start,
    "Entity swapping": from_examples(swapped, 0),
    "Synonyms + language model": from_examples(rewritten, 0),
    "Template": by_strategies(("template",), 0),
    "Continuation": by_strategies(("continuation",), 0),
    "Template + replay": by_strategies(("template",), 1),
    "Retrieval + replay": by_strategies(("retrieval",), 1, passages=True),
    TRIPLES: by_strategies(None, 1),
    PASSAGES: by_strategies(None, 1, passages=True),
    HUMAN: from_examples(lambda start, domain: domain.human, 1),
    SLOTS_OFF: slots_off,
}
