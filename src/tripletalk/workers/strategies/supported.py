"""Human replies as frames, cut to the clauses that their facts support."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tripletalk.chat.masking import mask, question_ending
from tripletalk.chat.verifier import clauses_of, fault_of, is_licensed
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic, describe
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.languages.wordings import is_description, label_of
from tripletalk.core.names import short_name
from tripletalk.core.records import Fact, Message
from tripletalk.core.updates import Example
from tripletalk.core.values import kind_of


def dialogue_examples(dialogue: Sequence[Message], strategy: str) -> Iterator[Example]:
    for question, reply in itertools.pairwise(dialogue):
        if example := supported_example(question.content, reply.content, reply.facts, strategy):
            yield example


def supported_example(question: str, reply: str, facts: Sequence[Fact], strategy: str) -> Example | None:
    """Drop each clause with a word that the verifier would refuse, then each fact that is no longer stated."""
    language = language_of(reply)
    profile = profile_of(language)
    values: dict[str, list[str]] = {}
    for fact in facts:
        if fact.subject == facts[0].subject and not is_description(fact.attribute):
            values.setdefault(label_of(fact.attribute, language), []).append(fact.value)
    while 0 < len(values) <= len(VALUE_SLOTS):
        topics = [Topic(label, kind_of(group)) for label, group in values.items()]
        slots = {
            slot: values[topic.label] for slot, topic in zip(VALUE_SLOTS, topics, strict=False) if not topic.is_flag
        }
        slots[ENTITY_SLOT] = [facts[0].entity, short_name(facts[0].entity)]
        masked = re.sub(r"(<\d>)(?:(?:\W|and|和|还有)*\1)+", r"\1", re.sub("[《》【】]", "", mask(reply, slots)))
        kept = "".join(
            clause
            for sentence in re.findall(r"[^.!?。！？]+[.!?。！？]*", masked)
            for clause in clauses_of(sentence, profile)
            if not clause.rstrip().endswith(("?", "？")) and is_licensed(clause, topics, language)
        )
        lost = [topic for slot, topic in zip(VALUE_SLOTS, topics, strict=False) if slot in slots and slot not in kept]
        if not lost:
            frame = _tidy(kept, profile.finder("conjunctions"))
            asked = question_ending(mask(question, slots))
            if not frame or fault_of(frame := profile.sentence(frame), topics, language, asked):
                return None
            return Example(language, strategy, describe(topics), asked, frame)
        for topic in lost:
            del values[topic.label]
    return None


def _tidy(text: str, conjunctions: re.Pattern[str]) -> str:
    """Mend the edges that cutting left. A bare slot is no sentence."""
    text = re.sub(r"\s+([,.;!])|\.(\.)", r"\1\2", " ".join(text.split())).strip(" ,;，；、")
    if opening := conjunctions.match(text):
        text = text[opening.end() :].lstrip(" ,，")
    return text if re.search(r"\w", SLOT.sub("", text)) else ""
