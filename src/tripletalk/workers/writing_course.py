"""Teaching one language's generator to talk about new attributes."""

from collections.abc import Callable

from tripletalk.chat.runtime import Bases, Version
from tripletalk.core.frames import Topic
from tripletalk.core.records import Language
from tripletalk.models.adapters import stamp
from tripletalk.models.generator import Adapted
from tripletalk.models.parts import Part
from tripletalk.models.tuning import FIRST_RATE, as_believed, best_blend, tune
from tripletalk.workers.lessons import exchanges_of, guide_width, lessons_of
from tripletalk.workers.material import Material
from tripletalk.workers.synthesis import Course, learned_topics

RATE = 4e-4
# How much of a synthetic example's target is the active adapter's own prediction. People's text is learned as it is.
_TRUST = {"replay": 1.0, "template": 0.5}


def new_topics(material: Material, part: Part | None, language: Language) -> list[Topic]:
    """Those that the adapter has not learned. New passages, dialogues or patterns make every topic new."""
    if material.has_wordings(language) and (not part or part.about.get("material") != material.digest(language)):
        return material.topics[language]
    learned = learned_topics(part)
    return [topic for topic in material.topics[language] if topic not in learned]


def teach(
    course: Course, material: Material, active: Version, bases: Bases, on_step: Callable[[float, float], None]
) -> Part:
    language, generator = course.language, bases.generator(course.language)
    start = active.adapter("knowledge", language)
    adapter = generator.extended(start.tensors if start else {}, guide_width(active.selector))
    examples, uploaded = course.examples, set(material.uploaded[language])
    lessons = lessons_of(examples, generator, active.selector)
    for strategy, trust in _TRUST.items() if start else ():
        rows = [row for row, e in enumerate(examples) if e.strategy == strategy and e not in uploaded]
        believed = as_believed(Adapted(generator, adapter), [lessons[row] for row in rows], trust)
        for row, lesson in zip(rows, believed, strict=True):
            lessons[row] = lesson
    tuned = tune(generator, adapter, lessons, RATE if start else FIRST_RATE, on_step, active.id)
    if start:
        new, old = (exchanges_of(split.validation, generator) for split in (course.new, course.old))
        # An admin who turns replay off has chosen the new over the old.
        tuned = best_blend(generator, adapter, tuned, new, old if course.old.training else [])
    learned = learned_topics(start).union(material.topics[language])
    return Part(tuned, {**stamp(generator.name), "topics": sorted(learned), "material": material.digest(language)})
