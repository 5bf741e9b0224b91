"""One turn: route the message, and run only the route that wins."""

from collections.abc import Sequence

from torch import Tensor

from tripletalk.chat import faq
from tripletalk.chat.answers import Answer, Statement
from tripletalk.chat.asking import is_request
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.lookup import Lookup
from tripletalk.chat.needs import Needs, is_plain_need
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.strangers import points_back
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language, Message, Reply
from tripletalk.store.store import Store

_HISTORY_CHARACTERS = 6000
_MESSAGE_CHARACTERS = 1200
# Above this, stored facts answer even what sounds like small talk.
_SURE = 0.9


def _recent(history: Sequence[Message]) -> list[Message]:
    """Reading costs time by the character, so long messages lose their middle and old ones are forgotten."""
    kept, room, half = [], _HISTORY_CHARACTERS, _MESSAGE_CHARACTERS // 2
    for message in reversed(history):
        text = message.content
        text = f"{text[:half]} {text[-half:]}" if len(text) > _MESSAGE_CHARACTERS else text
        if (room := room - len(text)) < 0:
            break
        kept.append(Message(message.role, text))
    return kept[::-1]


class Responder:
    """Thread-safe. The service and the gate both answer through it."""

    def __init__(self, store: Store, bases: Bases) -> None:
        self._store, self._bases = store, bases
        self._lookup = Lookup(Catalogue(store.knowledge))
        self.needs = Needs(bases.encoder, store)
        self.faqs = faq.FaqMatcher(bases.encoder, bases.small_talk, store.knowledge, store.search)

    def lookup(self) -> Lookup:
        lookup = self._lookup
        if lookup.catalogue.revision != self._store.knowledge.revision():
            lookup = self._lookup = Lookup(Catalogue(self._store.knowledge))
        return lookup

    def reply(self, messages: Sequence[Message], version: Version) -> Reply:
        messages, text, lookup = [*_recent(messages[:-1]), messages[-1]], messages[-1].content, self.lookup()
        language = lookup.language_of(messages)
        answer = lookup.answer(messages, version, language) if lookup.catalogue.attributes else None
        confidence = answer.confidence if answer else 0.0
        if answer and confidence >= _SURE and not self.faqs.ranker():
            return self._worded(answer, lookup.catalogue, version, language)
        encoded = self._bases.encoder.encode([text])[0]
        match = self.faqs.match(text, encoded, language, part=version.parts.get(faq.PART))
        if match and match.fits and match.probability > min(confidence, 0.97):
            return Reply(match.entry.answer, "faq", "verbatim", version.id)
        profile = profile_of(language)
        # "How do I clean it?" is about what was just spoken of, and no search for something else.
        may_search = not (lookup.context_of(messages[:-1]).focus and points_back(text, profile))
        if may_search and is_plain_need(text, profile) and (answer is None or answer.is_quotation_at_most):
            meeting, may_search = self._by_need(text, encoded.vector, lookup, profile), False
            if meeting.parts:
                return self._worded(meeting, lookup.catalogue, version, language)
        chatting = self._bases.small_talk.probability(encoded.vector)
        if answer and (
            confidence >= _SURE
            or chatting < max(confidence, 0.5)
            or (answer.route == "unknown" and is_request(text, profile))
        ):
            return self._worded(answer, lookup.catalogue, version, language)
        if chatting > 0.5:
            said, writer = version.chatter(language).reply(text, encoded.vector)
            return Reply(said, "open", writer, version.id)
        meeting = self._by_need(text, encoded.vector, lookup, profile) if may_search else Answer(())
        return self._worded(meeting, lookup.catalogue, version, language)

    def _by_need(self, text: str, vector: Tensor, lookup: Lookup, profile: Profile) -> Answer:
        named = [text[mention.start : mention.end] for mention in lookup.mentions_in(text) if mention.is_strong]
        return self.needs.answer(text, vector, lookup.catalogue, profile, named)

    def _worded(self, answer: Answer, catalogue: Catalogue, version: Version, language: Language) -> Reply:
        if not answer.parts:
            return Reply(self._bases.settings.unknown_reply(language), "unknown", "template", version.id)
        parts = [
            worded
            for part in answer.parts
            for worded in (version.writer(language).word(part, catalogue) if isinstance(part, Statement) else [part])
        ]
        writers, facts = {part.writer for part in parts}, tuple(dict.fromkeys(f for part in parts for f in part.facts))
        text = profile_of(language).space.join(part.text for part in parts)
        route = "unknown" if answer.route == "knowledge" and not facts else answer.route
        attention = tuple(attended for part in parts for attended in part.attention)
        return Reply(text, route, writers.pop() if len(writers) == 1 else "template", version.id, facts, attention)
