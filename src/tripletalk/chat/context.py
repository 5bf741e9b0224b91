"""What a conversation is about, read from its text alone, so that any client's history works."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field

from tripletalk.chat.asking import is_request
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.mentions import Mention, asked_about, is_asking
from tripletalk.core.languages.profile import Profile, language_of, profile_of
from tripletalk.core.names import short_name
from tripletalk.core.records import Entity, Message
from tripletalk.core.text import has_han, key_of
from tripletalk.core.values import is_prose, truth_of

_MOST_MENTIONS = 24
_QUOTED_CHARACTERS = {"en": 30, "zh": 7}


@dataclass
class Context:
    """`focus` is what "it" means: several entities if they were named together or share a name.

    `answers` were just given as values of the focus, and may take over. `parent` is the entity through which
    the focus came up. `listed` are those of the last reply that named several. `unconfirmed` are the user's
    messages since the focus was last in evidence: one of them may have turned to something unknown.
    `person` is "he" or "she" if the user has called the focus so. `people` are the last answers given,
    however long ago: "he" may mean one of them.
    """

    focus: tuple[Entity, ...] = ()
    together: bool = False
    answers: list[Entity] = field(default_factory=list)
    parent: Entity | None = None
    listed: list[Entity] = field(default_factory=list)
    stated: set[tuple[Entity, str]] = field(default_factory=set)
    unconfirmed: list[str] = field(default_factory=list)
    seen: list[Entity] = field(default_factory=list)
    person: str = ""
    people: list[Entity] = field(default_factory=list)


def person_of(text: str, profile: Profile) -> str:
    return next((key for key in ("he", "she") if profile.finder(key).search(text)), "")


class ContextReader:
    """A conversation as read so far. It never changes once made, so the next turn reads only what is new."""

    def __init__(self, catalogue: Catalogue, mentions_in: Callable[[str], Sequence[Mention]]) -> None:
        self._catalogue, self._mentions_in = catalogue, mentions_in
        self.context = Context()
        self._doubtful: list[Entity] = []
        self._answers_age = 0
        self._was_asked = False

    def after(self, message: Message) -> "ContextReader":
        later = copy(self)
        later.context = Context(**{name: copy(value) for name, value in vars(self.context).items()})
        later._read(message, self._was_asked)
        later._was_asked = is_request(message.content, profile_of(language_of(message.content)))
        return later

    def _read(self, message: Message, was_asked: bool) -> None:
        context, text = self.context, message.content
        mentions = [mention for mention in self._mentions_in(text) if mention.entities][:_MOST_MENTIONS]
        key, named = key_of(text), [entity for mention in mentions for entity in mention.entities]
        weak = [entity for mention in mentions if not mention.is_strong for entity in mention.entities]
        self._confirm(text, key, weak, named if message.role == "assistant" else [])
        sure = [
            m
            for m in mentions
            if m.is_strong or self._is_value(text[m.start : m.end]) or set(m.entities) & set(context.focus)
        ]
        sure = [mention for mention in sure if not self._is_inside_value(text[mention.start : mention.end], key)]
        self._answers_age += 1
        if self._answers_age > 1:
            context.answers = []
        self._follow(message, sure, was_asked)
        stated = {(entity, attribute) for entity in context.focus for attribute in self._stated(entity, text, key)}
        context.stated |= stated
        if len(context.focus) > 1 and not context.together and len({entity for entity, _ in stated}) == 1:
            context.focus = (next(iter(stated))[0],)
        if stated or set(named) & set(context.focus):
            context.unconfirmed = []
        elif message.role == "user" and is_request(text, profile_of(language_of(text))):
            context.unconfirmed.append(text)
        others = [m.entities[0] for m in sure if context.together or set(m.entities) != set(context.focus)]
        if message.role == "assistant" and len(set(others)) > 1:
            context.listed = list(dict.fromkeys(others))
        context.seen += [entity for entity in context.focus if entity not in context.seen[-len(context.focus) :]]
        self._doubtful = weak
        if message.role == "user" and not context.answers:
            context.person = person_of(text, profile_of(language_of(text))) or context.person

    def _confirm(self, text: str, key: str, weak: list[Entity], echoed: list[Entity]) -> None:
        """A doubtful name or an earlier answer becomes the topic once a message repeats it or states its facts."""
        context = self.context
        own = {value for entity in context.focus for value in self._stated(entity, text, key).values()}
        for entity in (*self._doubtful, *context.answers, *weak, *filter(None, [context.parent])):
            if entity in context.focus:
                continue
            theirs = {value for value in self._stated(entity, text, key).values() if not any(value in o for o in own)}
            theirs -= {key_of(short_name(other.name)) for other in (entity, *context.focus)}
            repeated = entity in self._doubtful and entity in echoed and not own and not self._is_value(entity.name)
            if repeated or (theirs and not own):
                self._turn_to((entity,))
                return

    def _follow(self, message: Message, mentions: list[Mention], was_asked: bool) -> None:
        context, text = self.context, message.content
        own = [mention for mention in mentions if set(mention.entities) & set(context.focus)]
        related = [m for m in mentions if m not in own and self._is_value(text[m.start : m.end])]
        new = [mention for mention in mentions if mention not in own and mention not in related]
        profile = profile_of(language_of(text))
        raised = asked_about(text, mentions, profile) if is_request(text, profile) else []
        # A name out of the focus's own description is part of what is being told about it.
        new = [
            mention for mention in new if mention in raised or not self._is_described(text[mention.start : mention.end])
        ]
        if own and not raised and not (new and message.role == "user"):
            self._narrow(own)
            related += new
        elif subjects := self._subjects(text, raised or own + new):
            if not new or raised or not self._is_aside(text):
                entities = [self._meant(mention) for mention in subjects]
                self._turn_to(tuple(dict.fromkeys(e for group in entities for e in group)), together=len(subjects) > 1)
            related = (
                [m for m in mentions if m not in subjects]
                if set(subjects[0].entities) & set(context.focus)
                else mentions
            )
        elif len(related) == 1 and self._takes_up(related[0], message, was_asked):
            self._turn_to(related[0].entities)
            return
        if answers := [e for mention in related for e in mention.entities if e not in context.focus]:
            context.answers = context.people = list(dict.fromkeys(answers))
            self._answers_age = 0

    def _takes_up(self, mention: Mention, message: Message, was_asked: bool) -> bool:
        """Whether a value of the focus is raised as a topic: picked from those just given, or brought up unasked."""
        answers = self.context.answers
        picked = len(answers) > 1 and not set(mention.entities).isdisjoint(answers)
        return picked or (message.role == "user" and not was_asked)

    def _is_aside(self, text: str) -> bool:
        """A name that comes up while the focus's facts are being told does not change the subject."""
        return (
            any(self._stated(entity, text, key_of(text)) for entity in self.context.focus)
            and not self.context.together
            and has_han(text)
        )

    def _subjects(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """In "a song by A from the album B", the subject is the one of which the others are values."""
        keys = {mention: key_of(text[mention.start : mention.end]) for mention in mentions}
        values = {
            mention: set().union(*(self._catalogue.value_keys(entity) for entity in mention.entities))
            for mention in mentions
        }
        subjects = [
            m for m in mentions if not any(keys[m] in values[other] and keys[other] != keys[m] for other in mentions)
        ]
        return list({keys[mention]: mention for mention in subjects or mentions[:1]}.values())

    def _meant(self, mention: Mention) -> tuple[Entity, ...]:
        known = [entity for entity in mention.entities if entity in (*self.context.focus, *self.context.answers)]
        return tuple(known) or mention.entities

    def _narrow(self, mentions: list[Mention]) -> None:
        context = self.context
        context.focus = tuple(entity for entity in context.focus if any(entity in m.entities for m in mentions))
        context.together = len(mentions) > 1 and len(context.focus) > 1

    def _turn_to(self, entities: tuple[Entity, ...], together: bool = False) -> None:
        context = self.context
        if entities != context.focus:
            linked = len(context.focus) == 1 and self._is_value(entities[0].name)
            context.parent = context.focus[0] if linked else None
            context.answers, context.people, context.unconfirmed, context.person = [], [], [], ""
            context.listed = context.listed if set(entities) & set(context.listed) else []
        context.focus, context.together = entities, together

    def _is_value(self, name: str) -> bool:
        return any(key_of(short_name(name)) in self._catalogue.value_keys(entity) for entity in self.context.focus[:3])

    def _is_described(self, name: str) -> bool:
        groups = (facts for entity in self.context.focus[:3] for facts in self._catalogue.facts_of(entity).values())
        return any(name in fact.value and is_prose(fact.value) for facts in groups for fact in facts)

    def _is_inside_value(self, name: str, key: str) -> bool:
        """A name inside an address is not a mention."""
        own = key_of(name)
        return any(
            own in value != own and value in key
            for e in self.context.focus[:3]
            for value in self._catalogue.value_keys(e)
        )

    def _stated(self, entity: Entity, text: str, key: str) -> dict[str, str]:
        """The entity's attributes whose value the message gives or quotes from, with what it gives of each."""
        found, length = {}, _QUOTED_CHARACTERS[language_of(text)]
        for attribute, facts in self._catalogue.facts_of(entity).items():
            for value in (fact.value for fact in facts if truth_of(fact.value) is None):
                if is_prose(value):
                    quotes = (text[start : start + length] for start in range(0, len(text) - length + 1, 2))
                    if quote := next((quote for quote in quotes if quote in value and quote not in entity.name), None):
                        found[attribute] = quote
                elif len(own := key_of(value)) > 1 and own in key and self._is_telling(value, entity):
                    found[attribute] = own
        return found

    def _is_telling(self, value: str, entity: Entity) -> bool:
        """ "Who is the director?" does not state that someone is a director, nor does a name state an equal value."""
        is_word = not value[0].isdigit() and len(value) <= 12 and is_asking(value, self._catalogue)
        return not is_word and key_of(value) != key_of(short_name(entity.name))
