"""One update, up to the verdict: synthesise, train, gate."""

from collections import Counter
from collections.abc import Callable

from tripletalk.chat import faq, selection
from tripletalk.chat.faq_learning import learn_faqs
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.records import LANGUAGES, Weights
from tripletalk.core.settings import Settings
from tripletalk.core.updates import Outcome, Progress, UpdateOptions
from tripletalk.evaluation.gate import Findings, judge_tests, judge_writing
from tripletalk.models.parts import Part, pack
from tripletalk.store.store import Store
from tripletalk.workers.material import gather
from tripletalk.workers.selection_course import attributes_digest, tune_selector
from tripletalk.workers.writing_course import new_topics, synthesise, teach


def learn(store: Store, settings: Settings, parent: Weights, options: UpdateOptions, progress: Progress) -> Outcome:
    progress("preparing", 0.0, None)
    material, bases, findings = gather(store), Bases(settings, trainable=True), Findings()
    active, parts = Version(bases, parent), dict(parent.parts)

    def stage(name: str, start: float, end: float) -> Callable[[float, float], None]:
        progress(name, start, None)
        return lambda done, loss: progress(name, start + (end - start) * done, loss)

    learned = learn_faqs(
        bases.encoder, bases.small_talk, store.knowledge.faqs(), parts.get(faq.PART), stage("learning FAQs", 0.02, 0.1)
    )
    if learned:
        parts[faq.PART] = learned.part
        findings.summary.append(learned.summary)
        findings.figures["faqs"] = learned.figures

    if material.facts and active.selector.learned != (digest := attributes_digest(material)):
        progress("learning questions", 0.1, None)
        tuned = tune_selector(material, active.selector, parent.version)
        parts[selection.PART] = pack(Part(tuned.part.tensors, {**tuned.part.about, "learned": digest}))
        findings.summary.append(
            f"Synthetic questions that get exactly the right attributes: {tuned.before:.0%} to {tuned.after:.0%}."
        )
        findings.figures["selector"] = {"active": tuned.before, "candidate": tuned.after}

    progress("synthesising", 0.15, None)
    wanted = {language: topics for language in LANGUAGES if (topics := new_topics(material, active, language))}
    if options.forced and not wanted and not learned:
        wanted = {language: topics for language, topics in material.topics.items() if topics} or {"en": []}
    courses = [synthesise(store, material, active, language, topics, options) for language, topics in wanted.items()]
    for index, course in enumerate(courses):
        on_step = stage("training", 0.2 + 0.65 * index / len(courses), 0.2 + 0.65 * (index + 1) / len(courses))
        parts |= {name: pack(part) for name, part in teach(course, material, active, bases, on_step).items()}
    if parts == parent.parts:
        return Outcome("unchanged", {"summary": ["There is nothing new to learn: new values need no training."]})

    progress("checking", 0.85, None)
    candidate = Version(bases, Weights(parent.version, parts))
    for course in courses:
        judge_writing(active, candidate, course.held_out_new, course.held_out_old, findings)
    judge_tests(Responder(store, bases), active, candidate, store.gate_tests.all(), findings)
    examples = tuple(example for course in courses for example in course.examples)
    findings.figures["examples"] = dict(Counter(example.strategy for example in examples))
    return Outcome("rejected" if findings.faults else "passed", findings.report(), parts, examples)
