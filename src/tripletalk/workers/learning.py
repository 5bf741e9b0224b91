"""One update, up to the verdict: synthesise, train, gate."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from tripletalk.chat import faq, selection
from tripletalk.chat.faq_learning import has_new_faqs, learn_faqs
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.frames import Topic
from tripletalk.core.languages.patterns import use_own_patterns
from tripletalk.core.records import LANGUAGES, Language, Weights
from tripletalk.core.settings import Settings
from tripletalk.core.updates import Outcome, Progress, UpdateOptions
from tripletalk.evaluation.gate import Findings, judge_tests, judge_writing
from tripletalk.models.adapters import Purpose, adapter_name, find_adapter
from tripletalk.models.parts import Part, pack, unpack
from tripletalk.store.store import Store
from tripletalk.workers.material import Material, gather
from tripletalk.workers.reading_course import Turn, new_turns, teach_reader
from tripletalk.workers.selection_course import attributes_digest, tune_selector
from tripletalk.workers.small_talk_course import teach_small_talk
from tripletalk.workers.synthesis import Course, synthesise
from tripletalk.workers.writing_course import new_topics, teach

_NOTHING_NEW = Outcome("unchanged", {"summary": ["There is nothing new to learn: new values need no training."]})


@dataclass(frozen=True)
class Syllabus:
    """What is new. It is worked out before any model loads, since most writes change only values."""

    faqs: bool
    attributes: bool
    topics: dict[Language, list[Topic]]
    small_talk: list[tuple[Purpose, Language]]
    turns: dict[Language, list[Turn]]


def learn(store: Store, settings: Settings, parent: Weights, options: UpdateOptions, progress: Progress) -> Outcome:
    progress("preparing", 0.0, None)
    use_own_patterns(settings.patterns)
    material = gather(store)
    syllabus = _syllabus(store, material, settings, parent, options.forced)
    if not any(vars(syllabus).values()):
        return _NOTHING_NEW
    return _Update(store, material, Bases(settings), parent, progress).run(syllabus, options)


def _syllabus(store: Store, material: Material, settings: Settings, parent: Weights, forced: bool) -> Syllabus:
    own = {name: unpack(data) for name, data in parent.parts.items()}

    def adapter(purpose: Purpose, language: Language) -> Part | None:
        return find_adapter(own, purpose, language, settings.base_model(language))

    faqs = has_new_faqs(store.knowledge.faqs(), parent.parts.get(faq.PART), settings.encoder_model)
    learned = own[selection.PART].about.get("learned") if selection.PART in own else None
    topics = {one: new for one in LANGUAGES if (new := new_topics(material, adapter("knowledge", one), one))}
    if forced and not topics and not faqs:
        topics = {language: known for language, known in material.topics.items() if known} or {"en": []}
    purposes: list[Purpose] = ["small-talk", "reply-memory"] if settings.reply_memory else ["small-talk"]
    spoken = [language for language in LANGUAGES if material.topics[language] or language in topics]
    reading = LANGUAGES if settings.reader else ()
    return Syllabus(
        faqs,
        bool(material.facts) and learned != attributes_digest(material),
        topics,
        [(purpose, language) for purpose in purposes for language in spoken if not adapter(purpose, language)],
        {one: turns for one in reading if (turns := new_turns(material.dialogues, adapter("reader", one), one))},
    )


class _Update:
    def __init__(self, store: Store, material: Material, bases: Bases, parent: Weights, progress: Progress) -> None:
        self._store, self._material, self._bases, self._progress = store, material, bases, progress
        self._active, self._parts, self._findings = Version(bases, parent), dict(parent.parts), Findings()

    def run(self, syllabus: Syllabus, options: UpdateOptions) -> Outcome:
        if syllabus.faqs:
            self._learn_faqs()
        if syllabus.attributes:
            self._learn_questions()
        self._progress("synthesising", 0.15, None)
        courses = [
            synthesise(self._store, self._material, self._active, language, topics, options)
            for language, topics in syllabus.topics.items()
        ]
        self._train(syllabus, courses)
        return _NOTHING_NEW if self._parts == self._active.parts else self._judge(courses)

    def _stage(self, name: str, start: float, end: float) -> Callable[[float, float], None]:
        self._progress(name, start, None)
        return lambda done, loss: self._progress(name, start + (end - start) * done, loss)

    def _learn_faqs(self) -> None:
        on_step = self._stage("learning FAQs", 0.02, 0.1)
        learned = learn_faqs(self._bases.encoder, self._bases.small_talk, self._store.knowledge.faqs(), on_step)
        self._parts[faq.PART] = learned.part
        self._findings.summary.append(learned.summary)
        self._findings.figures["faqs"] = learned.figures

    def _learn_questions(self) -> None:
        self._progress("learning questions", 0.1, None)
        tuned = tune_selector(self._material, self._active.selector, self._active.id)
        about = {**tuned.part.about, "learned": attributes_digest(self._material)}
        self._parts[selection.PART] = pack(Part(tuned.part.tensors, about))
        self._findings.summary.append(
            f"Synthetic questions that get exactly the right attributes: {tuned.before:.0%} to {tuned.after:.0%}."
        )
        self._findings.figures["selector"] = {"active": tuned.before, "candidate": tuned.after}

    def _train(self, syllabus: Syllabus, courses: list[Course]) -> None:
        active, bases, count = self._active, self._bases, len(courses) + len(syllabus.small_talk) + len(syllabus.turns)
        stages = (self._stage("training", 0.2 + 0.65 * i / count, 0.2 + 0.65 * (i + 1) / count) for i in range(count))
        for course in courses:
            part = teach(course, self._material, active, bases, next(stages))
            self._parts[adapter_name("knowledge", course.language)] = pack(part)
        for purpose, language in syllabus.small_talk:
            part = teach_small_talk(purpose, active, bases, language, next(stages))
            self._parts[adapter_name(purpose, language)] = pack(part)
            self._findings.summary.append(f"The {purpose} adapter for {language} was trained on the starter pool.")
        for language, turns in syllabus.turns.items():
            part, retrieved, read = teach_reader(turns, active, bases, language, next(stages))
            self._findings.summary.append(
                f"The reader chooses the sentence that was used in {read:.0%} of held-out turns, and retrieval in "
                f"{retrieved:.0%}. The better of the two serves."
            )
            about = {**part.about, "withheld": read < retrieved}
            self._parts[adapter_name("reader", language)] = pack(Part(part.tensors, about))

    def _judge(self, courses: list[Course]) -> Outcome:
        self._progress("checking", 0.85, None)
        active, findings = self._active, self._findings
        candidate = Version(self._bases, Weights(active.id, self._parts))
        for course in courses:
            judge_writing(active, candidate, course.new.held_out or course.old.held_out, course.old.held_out, findings)
        judge_tests(Responder(self._store, self._bases), active, candidate, self._store.gate_tests.all(), findings)
        examples = tuple(example for course in courses for example in course.examples)
        findings.figures["examples"] = dict(Counter(example.strategy for example in examples))
        return Outcome("rejected" if findings.faults else "passed", findings.report(), self._parts, examples)
