"""Deciding whom a question is about: something that it names, or something from the conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from tripletalk.chat.asking import asking_part, is_yes_no
from tripletalk.chat.context import Context, person_of
from tripletalk.chat.loose_mentions import partial_mentions, partial_values
from tripletalk.chat.mentions import STRONG, Mention, asked_about, is_asking, masked
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.chat.strangers import names_a_stranger, points_back
from tripletalk.chat.terms import terms_of
from tripletalk.core.frames import ENTITY_SLOT
from tripletalk.core.records import Entity
from tripletalk.core.text import key_of

_MOST_MENTIONS = 4
_MOST_ENTITIES = 9
_MOST_NAMESAKES = 50
# Scores this close are a tie.
_TIE = 0.5
# A less surprising word does not take the conversation away from its focus.
_NOTEWORTHY = 4.4


@dataclass(frozen=True)
class Subject:
    """Several `readings` are each to be answered, unless they are `rivals` that the user must choose between.

    A reading may ask for nothing: the entity is known, but none of its attributes fits.
    """

    readings: Sequence[Reading]
    rivals: bool = False
    name_entity: bool = False

    @property
    def first(self) -> Reading:
        return self.readings[0]


class SubjectFinder:
    def __init__(self, interpreter: Interpreter, context: Context) -> None:
        self._interpreter, self._context = interpreter, context
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def find(self, text: str, mentions: Sequence[Mention]) -> Subject | None:
        if self._context.focus:
            text = self._with_plain_kinds(text, mentions)
        mentions, message = asked_about(text, mentions, self._profile), masked(text, [])
        sure = [mention for mention in mentions if mention.is_strong]
        refers_back = bool(self._context.focus) and points_back(
            asking_part(masked(text, sure), self._profile), self._profile
        )
        if names := [mention for mention in sure if mention.entities]:
            named = self._together(text, names) or self._named(text, sure)
            return self._implied(message) if refers_back and self._is_suggested(named) else named
        if self._context.focus:
            mentions = [m for m in mentions if m.is_strong or self._stands_out(text, m)]
        if not refers_back or self._interpreter.names_something(message):
            doubtful = self._doubtful(text, mentions)
            if doubtful and (doubtful.first.entity or not self._context.focus or sure):
                return doubtful
            implied = self._implied_unless_stranger(message)
            return implied if implied and implied.first.asked else doubtful or implied
        return self._implied_unless_stranger(message)

    def among(self, message: str, entities: Sequence[Entity], mention: Mention | None = None) -> Subject:
        """The namesakes that have what is asked for. The message or the conversation may single one out."""
        meant = self._singled_out(message, entities)[:_MOST_ENTITIES]
        readings = [self._about(message, entity, mention) for entity in meant]
        if mention and mention.uses:
            readings.append(self._interpreter.about_value(message, mention, meant[0] if meant else None))
        best = max(readings, key=lambda reading: (bool(reading.asked), reading.score + 0.2 * bool(reading.entity)))
        close = [r for r in readings if r.entity and r.asked and r.score > best.score - _TIE]
        if best.entity and len(close) > 1:
            return Subject(close, rivals=True)
        return Subject([best], name_entity=len(entities) > 1 or bool(mention and not mention.exact))

    def _with_plain_kinds(self, text: str, mentions: Sequence[Mention]) -> str:
        """ "The eatery" is the focus, as "the place" is, and no other entity's name. Positions stay as they are."""

        def plain_kind(match: re.Match[str]) -> str:
            is_free = not any(m.start < match.end() and match.start() < m.end for m in mentions)
            is_kind = is_free and not is_asking(match[1], self._catalogue) and self._interpreter.is_kind(match[1])
            return "it".ljust(len(match[0])) if is_kind else match[0]

        return re.sub(r"\b[Tt]he ([a-z]{4,})\b(?!['’])", plain_kind, text)

    def _stands_out(self, text: str, mention: Mention) -> bool:
        """A word that questions are made of is a name only after "of", or if it is what the talk is about."""
        if not is_asking(text[mention.start : mention.end], self._catalogue):
            return True
        return _follows_of(text, mention) or bool(set(mention.entities) & set(self._context.focus))

    def _about(self, message: str, entity: Entity, mention: Mention | None = None) -> Reading:
        told = {attribute for owner, attribute in self._context.stated if owner == entity}
        return self._interpreter.about(message, entity, mention, told)

    def _singled_out(self, message: str, entities: Sequence[Entity]) -> Sequence[Entity]:
        if not 1 < len(entities) <= _MOST_NAMESAKES:
            return entities
        labels = {entity: terms_of(self._catalogue.description_of(entity)) for entity in entities}
        shared, said = frozenset.intersection(*labels.values()), terms_of(message.replace(ENTITY_SLOT, " "))
        overlap = {entity: sum(len(term) > 1 for term in (terms - shared) & said) for entity, terms in labels.items()}
        if most := max(overlap.values()):
            return [entity for entity in entities if overlap[entity] == most]
        focus = self._context.focus
        return focus if len(focus) == 1 and focus[0] in entities else entities

    def _together(self, text: str, mentions: list[Mention]) -> Subject | None:
        """ "A and B" are asked the same; "A's price and B's weight" each their own."""
        if not 1 < len(mentions) <= _MOST_ENTITIES or any(len(mention.entities) > 1 for mention in mentions):
            return None
        conjunction = rf"[,，、;；?？&/]|{self._profile.finder('conjunctions').pattern}|[与跟及]|\bvs\b"
        gaps = [text[a.end : b.start] for a, b in pairwise(mentions)]
        breaks = [re.search(conjunction, gap) for gap in gaps]
        if not all(breaks):
            return None
        if not any(self._profile.topic_words(re.sub(conjunction, " ", gap)) for gap in gaps):
            messages = [masked(text, [replace(mentions[0], end=mentions[-1].end)])] * len(mentions)
        else:
            cuts = [0, *(m.end + found.end() for m, found in zip(mentions, breaks, strict=False) if found), len(text)]
            messages = [
                masked(text[start:end], [replace(mention, start=mention.start - start, end=mention.end - start)])
                for mention, (start, end) in zip(mentions, pairwise(cuts), strict=True)
            ]
        self._interpreter.hear(*messages)
        readings = [
            self._about(message, m.entities[0], replace(m, uses=()))
            for message, m in zip(messages, mentions, strict=True)
        ]
        answerable = sum(bool(reading.asked) for reading in readings)
        return Subject(readings, name_entity=True) if answerable > (len(set(messages)) > 1) else None

    def _named(self, text: str, mentions: Sequence[Mention]) -> Subject:
        """The mention that makes the best question. A rarer name, and a name before a value, start ahead."""
        mentions = sorted(mentions, key=lambda mention: -mention.strength)[:_MOST_MENTIONS]
        messages = [masked(text, [mention]) for mention in mentions]
        self._interpreter.hear(*messages)

        def merit(subject: Subject) -> tuple[bool, float]:
            reading = subject.first
            assert reading.mention
            prior = min(reading.mention.strength, STRONG + 4) * 0.25 + 0.4 * bool(reading.entity)
            return bool(reading.asked), min(reading.score, 1.2) + prior

        return max(
            (self.among(message, m.entities, m) for m, message in zip(mentions, messages, strict=True)), key=merit
        )

    def _doubtful(self, text: str, mentions: Sequence[Mention]) -> Subject | None:
        """A value, a common word or part of a name counts only if it makes a question that can be answered."""
        focus, hears_name = self._context.focus, self._interpreter.names_something(masked(text, []))
        if focus and not hears_name:
            mentions = [
                mention for mention in mentions if mention.strength >= _NOTEWORTHY or _follows_of(text, mention)
            ]
        for find in (lambda *_: mentions, partial_mentions, partial_values):
            found = asked_about(text, find(text, self._catalogue), self._profile)
            # Part of the focus's own name means the focus.
            candidates = [
                m
                for m in found
                if set(m.entities) & set(focus)
                or not any(key_of(text[m.start : m.end]) in key_of(e.name) for e in focus)
            ]
            if not candidates:
                continue
            subject = self._named(text, candidates)
            reading = subject.first
            assert reading.mention
            # Beside an unknown name, a common word is just a word.
            if (
                reading.entity
                and len(candidates) == 1
                and self._is_about_stranger(masked(text, [reading.mention]), False)
            ):
                continue
            if reading.asked or (reading.entity and hears_name):
                return subject
        return None

    def _is_suggested(self, named: Subject) -> bool:
        """In "Is it made by X?", X is a value that the user suggests, not the subject."""
        reading = named.first
        attributes = {name for entity in self._context.focus for name in self._catalogue.facts_of(entity)}
        could_be_value = reading.mention and any(name in attributes for _, name in reading.mention.uses)
        checks_one = is_yes_no(reading.question, self._profile)
        return bool(could_be_value and (checks_one or not reading.asked or reading.is_overview))

    def _implied_unless_stranger(self, message: str) -> Subject | None:
        """An unknown name never falls back on the history, neither in this question nor after it."""
        if not self._context.focus or self._is_about_stranger(message):
            return None
        for earlier in (masked(text, []) for text in self._context.unconfirmed[-3:]):
            if (
                not points_back(earlier, self._profile)
                and self._is_about_stranger(earlier)
                and self._about(earlier, self._context.focus[0]).asked
            ):
                return None
        return self._implied(message)

    def _is_about_stranger(self, message: str, may_point_back: bool = True) -> bool:
        refers_back = may_point_back and points_back(asking_part(message, self._profile), self._profile)
        return names_a_stranger(self._interpreter.naming(message), refers_back, self._context.focus, self._catalogue)

    def _implied(self, message: str) -> Subject:
        """The focus, or an entity that was just given as an answer if the question suits that better."""
        context = self._context
        if context.together:
            readings = [self._about(message, entity) for entity in context.focus[:_MOST_ENTITIES]]
            able = [reading for reading in readings if reading.asked]
            all_meant = len(context.focus) <= _MOST_ENTITIES and self._profile.finder("plurals").search(message)
            return Subject(able or readings[:1], rivals=len(able) > 1 and not all_meant, name_entity=True)
        subject = self.among(message, context.focus)
        own = subject.first
        recent = context.answers or (context.people if person_of(own.question, self._profile) and not own.asked else [])
        answers = [reading for entity in recent[:_MOST_ENTITIES] if (reading := self._about(message, entity)).asked]
        able = [reading for reading in answers if not reading.is_overview]
        if not own.asked or own.is_overview:
            parent = self._about(message, context.parent) if context.parent and not able else None
            if parent and parent.asked and not parent.is_overview:
                able = [parent]
            # After "It is made by X", "tell me about them" is about X.
            able = able or (answers if len(context.answers) == 1 else [])
            return Subject(able, rivals=len(able) > 1, name_entity=True) if able else subject
        if len(able) != 1:
            return subject
        if (
            all((own.entity, option.attribute) in context.stated for option in own.asked)
            or able[0].score > own.score + _TIE
        ):
            return Subject(able, name_entity=True)
        # "Who is her boss?", then "What is his number?"
        if (person := person_of(own.question, self._profile)) and person != context.person:
            return Subject(able, name_entity=True) if context.person else Subject([own, *able], rivals=True)
        return replace(subject, name_entity=True)


def _follows_of(text: str, mention: Mention) -> bool:
    """As in "the density of lead?"."""
    return bool(mention.entities and text[: mention.start].endswith(" of ") and not text[mention.end :].strip(" ?."))
