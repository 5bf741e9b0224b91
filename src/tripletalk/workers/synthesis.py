"""The examples of one language's update: what each strategy makes, and what is held out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from tripletalk.chat.runtime import Version
from tripletalk.core.frames import Topic, topics_of
from tripletalk.core.records import Language
from tripletalk.core.updates import Example, Strategy, UpdateOptions
from tripletalk.models.parts import Part
from tripletalk.store.store import Store
from tripletalk.workers.material import Material
from tripletalk.workers.strategies.continuation import continued
from tripletalk.workers.strategies.correction import corrected
from tripletalk.workers.strategies.replay import replay, starter_pool, starter_topics
from tripletalk.workers.strategies.retrieval import Retriever
from tripletalk.workers.strategies.template import TemplateDialogues

_EXAMPLES_PER_TOPIC = 20
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 120, 280
_HELD_OUT = 64
_VALIDATION = 32
_CONTINUED = 16
_TRIED = 160
# People's wording comes first where there is any, but no sentence is repeated more often than this.
_RETRIEVED_SHARE, _MOST_REPEATS = 0.7, 3
# A base without an adapter first has to learn what a frame is.
_FIRST_COURSE = 2400


class Split(NamedTuple):
    """To train on, to choose how far to go, and for the gate."""

    training: list[Example]
    validation: list[Example]
    held_out: list[Example]


@dataclass(frozen=True)
class Course:
    language: Language
    new: Split
    old: Split

    @property
    def examples(self) -> list[Example]:
        """Those to train on."""
        kept = {e.content for split in (self.new, self.old) for e in (*split.validation, *split.held_out)}
        return [example for example in (*self.new.training, *self.old.training) if example.content not in kept]


def split_of(examples: Sequence[Example], validation: int, held_out: int) -> Split:
    """Each part that is set aside takes at most a quarter."""
    validation, held_out = (min(size, len(examples) // 4) for size in (validation, held_out))
    return Split(
        list(examples[held_out + validation :]), list(examples[held_out:][:validation]), list(examples[:held_out])
    )


def learned_topics(part: Part | None) -> set[Topic]:
    return {Topic(*topic) for topic in part.about.get("topics", ())} if part else set()


def course_size(topics: Sequence[Topic]) -> int:
    return min(_MOST_EXAMPLES, max(_FEWEST_EXAMPLES, _EXAMPLES_PER_TOPIC * len(topics)))


def synthesise(
    store: Store,
    material: Material,
    active: Version,
    language: Language,
    topics: Sequence[Topic],
    options: UpdateOptions,
) -> Course:
    """Seeded by the active version, so that the same update makes the same examples."""
    seed, strategies = 1000 + active.id * 10, options.strategies or get_args(Strategy)
    # An update that an admin starts always trains, even on an empty store.
    topics = topics or starter_topics(language)[::200]
    count, retrieved, earlier = course_size(topics), Split([], [], []), list[Example]()
    if "retrieval" in strategies and material.passages[language]:
        retriever = Retriever(store, material.catalogue, active.selector.listener, language, seed)
        replies, labels = retriever.replies(material.passages[language], 2 * count), {topic.label for topic in topics}
        fresh = [reply for reply in replies if any(topic.label in labels for topic in topics_of(reply.facts))]
        retrieved = _retrieved(retriever, fresh, count)
        earlier = retriever.examples([reply for reply in replies if reply not in fresh], count // 2)
    share = len(retrieved.training) / count
    templates = _templates(material, language, topics, 1 - share, seed)
    training = [*retrieved.training, *(templates.training if "template" in strategies else ())]
    if "continuation" in strategies and (chatter := active.chatter(language).speaker):
        training += continued(templates.training[: _CONTINUED if training else None], chatter)
    # The strategies asked for may have had no material.
    training = training or templates.training
    if "correction" in strategies and (speaker := active.speaker(language)):
        corrections = corrected(random.Random(seed).sample(training, min(_TRIED, len(training))), speaker)
        training = [*training, *(corrections * _MOST_REPEATS)[: count // 2]]
    new = Split(training, retrieved.validation + templates.validation, retrieved.held_out + templates.held_out)
    old = replayed(material, active, language, topics, round(len(training) * options.replay_ratio), earlier)
    return Course(language, new, old)


def replayed(
    material: Material,
    active: Version,
    language: Language,
    topics: Sequence[Topic],
    count: int,
    more: Sequence[Example],
) -> Split:
    """From every attribute learned before but the new `topics`, from uploaded dialogues, and from `more`."""
    seed, part = 1001 + active.id * 10, active.adapter("knowledge", language)
    learned = sorted(learned_topics(part).difference(topics))
    earlier = TemplateDialogues(language, seed).examples(random.Random(seed).sample(learned, len(learned)), count // 2)
    old = replay(language, [*earlier, *more, *material.uploaded[language]], count + _VALIDATION + _HELD_OUT, seed)
    random.Random(seed).shuffle(old)
    first = [] if part else starter_pool(language, _FIRST_COURSE, seed + 1)
    return Split(old[:count] + first, old[count:][:_VALIDATION], old[count:][_VALIDATION:])


def _templates(material: Material, language: Language, topics: Sequence[Topic], share: float, seed: int) -> Split:
    count, validation, held_out = (round(size * share) for size in (course_size(topics), _VALIDATION, _HELD_OUT))
    topics = random.Random(seed).sample(list(topics), len(topics))
    made = TemplateDialogues(language, seed).examples(topics, count + validation + held_out, material.topics[language])
    # The last ones found are the rarest, and would be no fair sample.
    random.Random(seed).shuffle(made)
    return split_of(made, validation, held_out)


def _retrieved(retriever: Retriever, replies: Sequence[Example], count: int) -> Split:
    """Sentences are set aside before they are repeated, and each part gets the same share of its examples."""
    parts = split_of(replies, len(replies) // 10, len(replies) // 10)
    share = min(_RETRIEVED_SHARE, _MOST_REPEATS * len(parts.training) / count)
    sizes = (count, _VALIDATION, _HELD_OUT)
    return Split(*(retriever.examples(part, round(size * share)) for part, size in zip(parts, sizes, strict=True)))
