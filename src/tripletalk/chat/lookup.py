"""From a conversation to what the stored facts say in answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from tripletalk.chat.answers import Answer, Statement, Worded
from tripletalk.chat.asking import with_stand_in
from tripletalk.chat.cards import Option
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.context import Context, ContextReader
from tripletalk.chat.descriptions import Quote, Reader, quotes_of
from tripletalk.chat.hops import second_hop
from tripletalk.chat.listing import PAGE, Lister
from tripletalk.chat.loose_mentions import misspelled_mentions, partial_mentions
from tripletalk.chat.measures import finder
from tripletalk.chat.mentions import Mention, asking_spans_around, find_mentions, longest_only, masked
from tripletalk.chat.picks import picked
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.chat.selection import Selector
from tripletalk.chat.subjects import Subject, SubjectFinder
from tripletalk.chat.surveys import Surveyor
from tripletalk.core.frames import ENTITY_SLOT
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.languages.wordings import OVERVIEW
from tripletalk.core.quantities import quantity_of
from tripletalk.core.records import Entity, Language, Message
from tripletalk.core.text import has_han, words_of
from tripletalk.core.values import truth_of

_OVERVIEW_SENTENCES = 2
_QUOTE_CONFIDENCE = 0.55


class Lookup:
    """Lives as long as its catalogue, and remembers the mentions in messages that it has read."""

    def __init__(self, catalogue: Catalogue, reader: Reader) -> None:
        self.catalogue, self.reader = catalogue, reader
        self.mentions_in: Callable[[str], list[Mention]] = lru_cache(maxsize=4096)(
            lambda text: find_mentions(text, catalogue)
        )

    def language_of(self, messages: Sequence[Message]) -> Language:
        """That of the words around the names. A bare name keeps the language of the question before it."""
        for text in (message.content for message in reversed(messages) if message.role == "user"):
            rest = masked(text, [m for m in self.mentions_in(text) if m.is_strong]).replace(ENTITY_SLOT, " ")
            words = [word.text for word in words_of(rest) if not word.text.isdigit()]
            english, chinese = (
                sum(word in profile_of(language).function_words for word in words) for language in ("en", "zh")
            )
            if words:
                return "zh" if has_han(rest) and (chinese or english < 2) else "en"
        return "zh" if has_han(messages[-1].content) else "en"

    def answer(self, messages: Sequence[Message], selector: Selector, language: Language) -> Answer | None:
        """None if the message is about nothing that is stored."""
        profile = profile_of(language)
        page, asked = 0, list(messages)
        while _asks_for_more(asked[-1].content, profile) and any(message.role == "user" for message in asked[:-1]):
            page += 1
            asked = asked[: max(index for index, message in enumerate(asked[:-1]) if message.role == "user") + 1]
        if page:
            answer = _Turn(self, asked, selector, profile, page).answer()
            if answer and answer.pages:
                return answer
        return _Turn(self, messages, selector, profile, 0).answer()


def _asks_for_more(text: str, profile: Profile) -> bool:
    rest, count = profile.finder("more").subn(" ", text)
    return bool(count) and not set(profile.topic_words(rest)) - set(profile.topic_words(profile.text("more_fillers")))


class _Turn:
    def __init__(
        self, lookup: Lookup, messages: Sequence[Message], selector: Selector, profile: Profile, page: int
    ) -> None:
        self._lookup, self._catalogue, self._profile = lookup, lookup.catalogue, profile
        self._history, self._text = messages[:-1], messages[-1].content
        self._found = self._mentions(self._text)
        values = {self._text[m.start : m.end]: {name for _, name in m.uses} for m in self._found if m.uses}
        self._interpreter = Interpreter(self._catalogue, selector, profile, values)
        self._lister = Lister(self._catalogue, profile, page)

    def answer(self) -> Answer | None:
        text, mentions = self._text, self._found
        before = self._context(self._history)
        if not any(m.entities and m.is_strong for m in mentions) and (
            pick := picked(text, before, self._catalogue, self._profile)
        ):
            mentions = [pick]
        surveyed = Surveyor(self._interpreter, before, self._lister).answer(text, mentions)
        if isinstance(surveyed, Answer):
            return surveyed
        mentions = [surveyed] if surveyed else mentions
        # What the message says before it asks is part of the conversation: "X sounds good. Where is it?"
        lead = text[: min((start for start, _ in asking_spans_around(text, mentions, self._profile)), default=0)]
        context = self._context([*self._history, Message("user", lead)]) if lead.strip() else before
        finder_of_subjects = SubjectFinder(self._interpreter, context)
        subject = self._repeated(mentions, finder_of_subjects) or finder_of_subjects.find(text, mentions)
        if subject is None:
            return None
        if subject.rivals:
            return self._lister.clarify([r.entity for r in subject.readings if r.entity], subject.first.confidence)
        answers = [self._answer(reading, subject.name_entity) for reading in subject.readings]
        known = [answer for answer in answers if answer]
        if not known:
            return (
                Answer((), 0.5, "unknown")
                if any(r.entity and r.mention and r.mention.is_strong for r in subject.readings)
                else None
            )
        missing = [
            r.entity.name for r, answer in zip(subject.readings, answers, strict=True) if r.entity and not answer
        ]
        parts = [part for answer in known for part in answer.parts]
        parts += [Worded(self._lister.say("missing", names=self._profile.listing(missing)))] if missing else []
        return replace(known[0], parts=tuple(parts))

    def _context(self, history: Sequence[Message]) -> Context:
        return ContextReader(self._catalogue, self._lookup.mentions_in).read(history)

    def _mentions(self, text: str) -> list[Mention]:
        mentions = find_mentions(text, self._catalogue, values=True)
        return longest_only([*mentions, *misspelled_mentions(text, self._catalogue, mentions)])

    def _repeated(self, mentions: Sequence[Mention], subjects: SubjectFinder) -> Subject | None:
        """A message that only names an entity asks the last question again, or else for an overview."""
        named = [m for m in mentions if m.entities] or (
            partial_mentions(self._text, self._catalogue) if len(self._text) < 60 else []
        )
        if len(named) != 1 or not self._is_bare(masked(self._text, named)):
            return None
        for earlier in (message.content for message in reversed(self._history) if message.role == "user"):
            own = [m for m in self._mentions(earlier) if m.entities and m.is_strong] or partial_mentions(
                earlier, self._catalogue
            )
            question = masked(earlier, own[:1])
            if not self._is_bare(question):
                subject = subjects.among(question, named[0].entities)
                bare_name = not self._profile.finder("ellipsis_marks").search(self._text)
                if subject.first.asked or not bare_name:
                    return replace(
                        subject, readings=[replace(r, mention=named[0]) for r in subject.readings], name_entity=True
                    )
                break
        overview = (Option(OVERVIEW),)
        sureness = 1.0 if named[0].is_strong else 0.1
        readings = [Reading(self._text, entity, overview, sureness, named[0]) for entity in named[0].entities]
        return Subject(readings, rivals=len(readings) > 1)

    def _is_bare(self, message: str) -> bool:
        return len(message) < 60 and bool(re.fullmatch(self._profile.text("ellipsis"), message, re.IGNORECASE))

    def _answer(self, reading: Reading, name_entity: bool) -> Answer | None:
        counting = bool(finder(self._profile, "counting").search(reading.question))
        if reading.entity is None:
            return self._holders(reading, counting) if reading.asked else None
        if hop := second_hop(reading, self._interpreter):
            link, onward = hop
            answer = self._answer(onward, True)
            return answer and replace(
                answer, parts=(Statement(((link,),), reading.question, name_entity), *answer.parts)
            )
        if not reading.asked or reading.is_overview:
            return self._described(reading, reading.entity)
        owned = self._catalogue.facts_of(reading.entity)
        groups = [tuple(owned[option.attribute]) for option in reading.asked]
        counted = [
            facts
            for facts in groups
            if len(facts) > PAGE
            or (
                counting
                and not any(
                    quantity_of(f.value) or truth_of(f.value) is not None or re.search(r"\d", f.value) for f in facts
                )
            )
        ]
        spoken = tuple(facts for facts in groups if facts not in counted)
        statements = [Statement(spoken, reading.question, name_entity)] if spoken and not self._lister.page else []
        return Answer((*statements, *map(self._lister.values, counted)), reading.confidence, pages=bool(counted))

    def _holders(self, reading: Reading, counting: bool) -> Answer | None:
        assert reading.mention
        attribute = reading.asked[0].attribute
        key = next(key for key, name in reading.mention.uses if name == attribute)
        facts = self._catalogue.knowledge.facts_with(attribute, key)
        return Answer((self._lister.holders(facts, counting),), reading.confidence, pages=True) if facts else None

    def _described(self, reading: Reading, entity: Entity) -> Answer | None:
        """An overview goes on where it left off. Any other question gets its sentence, if there is one."""
        quotes = quotes_of(entity, self._catalogue)
        question = with_stand_in(reading.question, self._profile)
        wants_more = _asks_for_more(question, self._profile)
        if not reading.is_overview and not wants_more:
            quote = self._lookup.reader.best_quote(question, quotes)
            return quote and Answer((self._quoted([quote]),), _QUOTE_CONFIDENCE)
        confidence = max(reading.confidence, 0.9 * wants_more)
        if not quotes:
            return Answer((self._lister.overview(entity),), confidence, pages=True)
        said = (
            " ".join(message.content for message in self._history if message.role == "assistant") if wants_more else ""
        )
        unsaid = [quote for quote in quotes if quote.text not in said][:_OVERVIEW_SENTENCES]
        return Answer((self._quoted(unsaid) if unsaid else Worded(self._lister.say("no_more")),), confidence)

    def _quoted(self, quotes: Sequence[Quote]) -> Worded:
        text = ("" if has_han(quotes[0].text) else " ").join(quote.text for quote in quotes)
        if quotes[0].fact.entity not in text:
            text = self._lister.say("about", entity=quotes[0].fact.entity, text=text)
        return Worded(text, tuple(dict.fromkeys(quote.fact for quote in quotes)), "verbatim")
