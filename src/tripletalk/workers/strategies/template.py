"""Template dialogues: question and answer patterns, filled from attribute names."""

import random
import re
from collections.abc import Sequence

from tripletalk.chat.masking import question_ending
from tripletalk.chat.templates import joints_between, statement, unnamed
from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import ENTITY_SLOT, VALUE_SLOTS, Topic, describe
from tripletalk.core.languages.patterns import patterns_for, substitute
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Language
from tripletalk.core.updates import Example

_TOPIC_COUNTS = (1, 1, 1, 1, 1, 1, 2, 2, 2, 3)
_ASTRAY = 0.3


class TemplateDialogues:
    """The same seed gives the same dialogues."""

    def __init__(self, language: Language, seed: int = 0) -> None:
        self._language, self._profile = language, profile_of(language)
        self._random = random.Random(seed)

    def examples(self, topics: Sequence[Topic], count: int, companions: Sequence[Topic] = ()) -> list[Example]:
        """Up to `count` different examples that take the topics in turn, some along with `companions`."""
        found: dict[Example, None] = {}
        for attempt in range(count * 4 if topics else 0):
            chosen = [topics[attempt % len(topics)]]
            for other in self._random.choices(companions or topics, k=self._random.choice(_TOPIC_COUNTS) - 1):
                if all(other.label != topic.label for topic in chosen):
                    chosen.insert(self._random.randint(0, len(chosen)), other)
            if example := self.example(chosen, self._asked(chosen, companions or topics)):
                found[example] = None
            if len(found) == count:
                break
        return list(found)

    def _asked(self, topics: Sequence[Topic], others: Sequence[Topic]) -> list[Topic]:
        """Some questions ask for more, for less or in another order, so that replies follow the facts alone."""
        if self._random.random() > _ASTRAY:
            return list(topics)
        asked = [*topics, self._random.choice(others)]
        return self._random.sample(asked, min(len(asked), self._random.choice((1, 2, 2, 2))))

    def example(self, topics: Sequence[Topic], asked: Sequence[Topic]) -> Example | None:
        """None if the verifier would refuse it: the model must not learn what it may not say."""
        question = self.question(asked)
        reply = self._reply(topics)
        kinds = {topic.kind for topic in topics}
        openers = [
            f"{kind}_openers"
            for kind in kinds
            if kinds in ({"yes"}, {"no"}) and not self._profile.finder(kind).search(reply)
        ]
        for opener in (*map(self._pick, (*openers, "reply_openers")), "{r}"):
            frame = self._profile.sentence(substitute(opener, r=reply))
            if fault_of(frame, topics, self._language, question) is None:
                return Example(self._language, "template", describe(topics), question, frame)
        return None

    def question(self, topics: Sequence[Topic]) -> str:
        """A masked question. Half name the entity; the others are follow-ups."""
        asks = [self._random.choice(patterns_for(topic, self._language).ask) for topic in topics]
        return question_ending(self.phrase(asks, ENTITY_SLOT if self._random.random() < 0.5 else None))

    def phrase(self, asks: Sequence[str], name: str | None) -> str:
        """Join bare questions into a message as someone might type it."""
        text = self._with_subject(asks[0], name)
        for ask in asks[1:]:
            text = substitute(self._pick("question_joints"), a=text, b=ask.removeprefix("的"))
        text = substitute(self._pick("question_frames"), q=substitute(text, w=self._pick("suggestions")))
        text = re.sub("[吗呢吧]([吗呢呀啊])", r"\1", text)
        return text[0].upper() + text[1:] if self._random.random() < 0.8 else text

    def _with_subject(self, ask: str, name: str | None) -> str:
        if not self._profile.space:
            subject = name or self._random.choice(("", "", "它", "他", "这里", "这个"))
            return subject + ask if subject else ask.removeprefix("的")
        if name is None:
            return ask
        forms = dict.fromkeys(("its", "their", "his", "her"), f"{name}'s") | {"there": f"at {name}"}
        pronoun = r"\b(?:its?|their|them|he|she|his|her|him)\b|there$"
        named, count = re.subn(pronoun, lambda match: forms.get(match[0], name), ask, count=1)
        return named if count else f"{ask} {self._random.choice(('for', 'at', 'of'))} {name}"

    def _reply(self, topics: Sequence[Topic]) -> str:
        text = ""
        for index, (topic, slot) in enumerate(zip(topics, VALUE_SLOTS, strict=False)):
            says = patterns_for(topic, self._language).say
            pattern = self._random.choice(unnamed(says) if index else says)
            clause = statement(pattern, slot, not index and self._random.random() < 0.7, self._profile)
            joint = self._pick(joints_between(topics[max(index - 1, 0)], topic))
            text = substitute(joint, a=text, b=clause) if index else clause
        return text

    def _pick(self, key: str) -> str:
        return self._random.choice(self._profile.choices(key))
