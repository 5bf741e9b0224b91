"""From what a question asks to the facts that answer it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tripletalk.chat.answers import Answer, Statement, Worded
from tripletalk.chat.asking import asks_for_more, with_stand_in
from tripletalk.chat.conditions import Conditions
from tripletalk.chat.descriptions import quotes_of
from tripletalk.chat.hops import own_share, second_hop
from tripletalk.chat.listing import PAGE, Lister
from tripletalk.chat.measures import finder
from tripletalk.chat.quoting import Quoter, quoted
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.chat.subjects import Subject
from tripletalk.core.records import Entity, Message
from tripletalk.core.text import key_of

_OVERVIEW_SENTENCES = 2
_QUOTE_CONFIDENCE = 0.55
_MORE_CONFIDENCE = 0.9


class Answerer:
    def __init__(
        self,
        interpreter: Interpreter,
        conditions: Conditions,
        lister: Lister,
        quoter: Quoter,
        history: Sequence[Message],
    ) -> None:
        self._conditions = conditions
        self._interpreter, self._lister, self._quoter, self._history = interpreter, lister, quoter, history
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def answer(self, subject: Subject) -> Answer | None:
        """None if nothing is asked and no entity is surely named, so that another route may answer."""
        entities = [reading.entity for reading in subject.readings if reading.entity]
        if subject.rivals:
            return self._lister.clarify(entities, subject.first.confidence)
        answers = [self._answer(reading, subject.name_entity) for reading in subject.readings]
        known = [answer for answer in answers if answer]
        if not known:
            mention = subject.first.mention
            return Answer((), 0.5, "unknown") if entities and mention and mention.is_strong else None
        parts = [part for answer in known for part in answer.parts]
        if missing := [entity.name for entity, answer in zip(entities, answers, strict=False) if not answer]:
            parts.append(Worded(self._lister.say("missing", names=self._profile.listing(missing))))
        return replace(known[0], parts=tuple(parts))

    def _answer(self, reading: Reading, name_entity: bool) -> Answer | None:
        counting = bool(finder(self._profile, "counting").search(reading.question))
        if reading.entity is None:
            return self._holders(reading, counting) if reading.asked else None
        if hop := second_hop(reading, self._interpreter):
            link, onward = hop
            answer = onward and self._answer(onward, True)
            first = Statement(((link,),), reading.question, name_entity)
            if answer:
                return replace(answer, parts=(first, *answer.parts))
            return Answer((first, Worded(self._lister.say("missing", names=link.value))), reading.confidence)
        if not reading.asked or reading.is_overview:
            return self._described(reading, reading.entity)
        owned = self._catalogue.facts_of(reading.entity)
        groups = [tuple(owned[option.attribute]) for option in own_share(reading, self._profile)]
        if not groups:
            return None
        # "How many seats?" wants the values if they are numbers, and otherwise how many there are.
        counted = [
            facts
            for facts in groups
            if len(facts) > PAGE or (counting and len(facts) > 1 and not any(re.match(r"\d", f.value) for f in facts))
        ]
        spoken = tuple(facts for facts in groups if facts not in counted)
        statements = [Statement(spoken, reading.question, name_entity)] if spoken and not self._lister.page else []
        return Answer((*statements, *map(self._lister.values, counted)), reading.confidence, pages=bool(counted))

    def _holders(self, reading: Reading, counting: bool) -> Answer | None:
        assert reading.mention
        facts = self._conditions.holders(reading.mention, reading.asked[0].attribute)
        denied = any(reading.mention.overlaps(mention) for mention in self._conditions.denied)
        is_one_value = len({key_of(fact.value) for fact in facts}) == 1
        listed = self._lister.holders if is_one_value and not denied else self._lister.matching
        return Answer((listed(facts, counting),), reading.confidence, pages=True) if facts else None

    def _described(self, reading: Reading, entity: Entity) -> Answer | None:
        """An overview goes on where it left off. Any other question gets its sentence, if there is one."""
        quotes = quotes_of(entity, self._catalogue)
        question = with_stand_in(reading.question, self._profile)
        wants_more = asks_for_more(question, self._profile)
        if not reading.is_overview and not wants_more:
            answering = self._quoter.answer(question, quotes, self._history)
            return Answer((answering,), _QUOTE_CONFIDENCE) if answering else None
        confidence = max(reading.confidence, _MORE_CONFIDENCE * wants_more)
        if not quotes:
            return Answer((self._lister.overview(entity),), confidence, pages=True)
        said = " ".join(message.content for message in self._history if wants_more and message.role == "assistant")
        unsaid = [quote for quote in quotes if quote.text not in said][:_OVERVIEW_SENTENCES]
        return Answer((quoted(unsaid, self._profile) if unsaid else Worded(self._lister.say("no_more")),), confidence)
