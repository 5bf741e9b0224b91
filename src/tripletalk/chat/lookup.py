"""From a conversation to what the stored facts say in answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import islice

from tripletalk.chat.answering import Answerer
from tripletalk.chat.answers import Answer
from tripletalk.chat.asking import asks_for_more, is_request
from tripletalk.chat.cards import Option
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.conditions import Conditions
from tripletalk.chat.context import Context, ContextReader
from tripletalk.chat.listing import Lister
from tripletalk.chat.loose_mentions import misspelled_mentions, partial_mentions, respelled
from tripletalk.chat.mentions import Mention, asked_about, asking_spans_around, find_mentions, longest_only, masked
from tripletalk.chat.picks import picked
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.chat.runtime import Version
from tripletalk.chat.subjects import Subject, SubjectFinder
from tripletalk.chat.surveys import Surveyor
from tripletalk.core.frames import ENTITY_SLOT
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.languages.wordings import OVERVIEW
from tripletalk.core.records import Language, Message
from tripletalk.core.text import has_han, words_of

# A message that is only a name is no longer than this.
_BARE_LENGTH = 60
_MOST_ASIDES = 2


class Lookup:
    """Lives as long as its catalogue, and remembers the messages and conversations that it has read."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.mentions_in: Callable[[str], list[Mention]] = lru_cache(maxsize=4096)(
            lambda text: find_mentions(text, catalogue)
        )
        self._opening = ContextReader(catalogue, self.mentions_in)
        self._after = lru_cache(maxsize=4096)(ContextReader.after)

    def context_of(self, history: Sequence[Message]) -> Context:
        return reduce(self._after, history, self._opening).context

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

    def answer(self, messages: Sequence[Message], version: Version, language: Language) -> Answer | None:
        """None if the message is about nothing that is stored."""
        profile = profile_of(language)
        page, asked = 0, list(messages)
        while asks_for_more(asked[-1].content, profile) and any(message.role == "user" for message in asked[:-1]):
            page += 1
            asked = asked[: max(index for index, message in enumerate(asked[:-1]) if message.role == "user") + 1]
        if page:
            answer = _Turn(self, asked, version, profile, page).answer()
            if answer and answer.pages:
                return answer
        return _Turn(self, messages, version, profile, 0).answer()


class _Turn:
    def __init__(
        self, lookup: Lookup, messages: Sequence[Message], version: Version, profile: Profile, page: int
    ) -> None:
        self._lookup, self._catalogue, self._profile = lookup, lookup.catalogue, profile
        self._history = messages[:-1]
        self._text, self._found = self._read(messages[-1].content)
        values = {self._text[m.start : m.end]: {name for _, name in m.uses} for m in self._found if m.uses}
        self._interpreter = Interpreter(self._catalogue, version.selector, profile, values)
        self._quoter = version.quoter(profile.language)
        self._lister = Lister(self._catalogue, profile, page)

    def answer(self) -> Answer | None:
        text, mentions = self._text, self._found
        before = self._lookup.context_of(self._history)
        if not any(m.entities and m.is_strong for m in mentions) and (
            pick := picked(text, before, self._catalogue, self._profile)
        ):
            mentions = [pick]
        conditions = Conditions(text, asked_about(text, mentions, self._profile), self._catalogue, self._profile)
        surveyor = Surveyor(self._interpreter, before, conditions, self._lister)
        surveyed = surveyor.answer()
        if isinstance(surveyed, Answer):
            return surveyed
        mentions = [surveyed] if surveyed else mentions
        # What the message says before it asks is part of the conversation: "X sounds good. Where is it?"
        lead = text[: min((start for start, _ in asking_spans_around(text, mentions, self._profile)), default=0)]
        context = self._lookup.context_of([*self._history, Message("user", lead)]) if lead.strip() else before
        subjects = SubjectFinder(self._interpreter, context)
        subject = self._repeated(mentions, subjects) or subjects.find(text, mentions)
        if subject and not subject.first.entity and surveyor.has_conditions:
            return None
        answerer = Answerer(self._interpreter, conditions, self._lister, self._quoter, self._history)
        return answerer.answer(subject) if subject else None

    def _read(self, typed: str) -> tuple[str, list[Mention]]:
        mentions = self._mentions(typed)
        text = respelled(typed, self._catalogue, mentions)
        return text, mentions if text == typed else self._mentions(text)

    def _mentions(self, text: str) -> list[Mention]:
        mentions = find_mentions(text, self._catalogue, values=True)
        return longest_only([*mentions, *misspelled_mentions(text, self._catalogue, mentions)])

    def _repeated(self, mentions: Sequence[Mention], subjects: SubjectFinder) -> Subject | None:
        """A message that only names an entity asks the last question again, or else for an overview."""
        named = [m for m in mentions if m.entities] or (
            partial_mentions(self._text, self._catalogue) if len(self._text) < _BARE_LENGTH else []
        )
        if len(named) != 1 or not self._is_bare(masked(self._text, named)):
            return None
        bare_name = not self._profile.finder("ellipsis_marks").search(self._text)
        for question in islice(self._earlier_questions(), 1 if bare_name else _MOST_ASIDES + 1):
            subject = subjects.among(question, named[0].entities)
            # A "thanks" in between is no question to ask again.
            asks = ENTITY_SLOT in question or is_request(question, self._profile)
            if subject.first.asked or (asks and not bare_name):
                readings = [replace(reading, mention=named[0]) for reading in subject.readings]
                return replace(subject, readings=readings, name_entity=True)
        overview = (Option(OVERVIEW),)
        sureness = 1.0 if named[0].is_strong else 0.1
        readings = [Reading(self._text, entity, overview, sureness, named[0]) for entity in named[0].entities]
        return Subject(readings, rivals=len(readings) > 1)

    def _earlier_questions(self) -> Iterator[str]:
        """The user's messages that are more than a name, masked, the latest first."""
        for text, found in (self._read(m.content) for m in reversed(self._history) if m.role == "user"):
            own = [m for m in found if m.entities and m.is_strong] or partial_mentions(text, self._catalogue)
            if not self._is_bare(question := masked(text, own[:1])):
                yield question

    def _is_bare(self, message: str) -> bool:
        return len(message) < _BARE_LENGTH and bool(
            re.fullmatch(self._profile.text("ellipsis"), message, re.IGNORECASE)
        )
