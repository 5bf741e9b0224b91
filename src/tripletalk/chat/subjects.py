"""Deciding whom a question is about: something that it names, or something from the conversation."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tripletalk.chat.asking import asking_part
from tripletalk.chat.context import Context
from tripletalk.chat.loose_mentions import partial_mentions, partial_values
from tripletalk.chat.mentions import STRONG, Mention, is_asking, masked
from tripletalk.chat.readings import Interpreter, Reading
from tripletalk.chat.terms import terms_of
from tripletalk.core.frames import ENTITY_SLOT
from tripletalk.core.records import Entity
from tripletalk.core.text import key_of

_MOST_MENTIONS = 4
_MOST_TOGETHER = 6
# Scores this close are a tie between namesakes.
_TIE = 0.5


@dataclass(frozen=True)
class Subject:
    """Several `readings` are each to be answered, unless they are `rivals` that the user must choose between.

    A reading may ask for nothing: the entity is known, but none of its attributes fits.
    """

    readings: Sequence[Reading]
    rivals: bool = False
    name_entity: bool = False


class SubjectFinder:
    def __init__(self, interpreter: Interpreter, context: Context) -> None:
        self._interpreter, self._context = interpreter, context
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile

    def find(self, text: str, mentions: Sequence[Mention]) -> Subject | None:
        question = asking_part(text, self._profile)
        points_back = bool(
            self._context.focus
            and self._profile.finder("pronouns").search(asking_part(masked(text, mentions), self._profile))
        )
        if self._context.focus:
            mentions = [
                m
                for m in mentions
                if m.is_strong or not (points_back or is_asking(text[m.start : m.end], self._catalogue))
            ]
        asked_about = [mention for mention in mentions if text[mention.start : mention.end] in question]
        if subject := self._together(
            text, [mention for mention in asked_about if mention.entities and mention.is_strong]
        ):
            return subject
        named = self._named(text, asked_about)
        sure = named is not None and any(r.entity and r.mention and r.mention.is_strong for r in named.readings)
        if (
            named
            and named.readings[0].asked
            and not points_back
            and (
                sure
                or not self._context.focus
                or self._interpreter.names_something(masked(text, []))
                or not named.readings[0].entity
            )
        ):
            return named
        if sure and not (points_back and self._is_suggested(named)):
            return named
        if not points_back and not sure:
            loose = self._named(text, partial_mentions(text, self._catalogue)) or self._named(
                text, partial_values(text, self._catalogue)
            )
            if loose and (loose.readings[0].asked or self._interpreter.names_something(masked(text, []))):
                return loose
        return (
            self._implied(
                text, [m for m in mentions if m not in asked_about and m.entities and m.is_strong], points_back
            )
            or named
        )

    def among(self, message: str, entities: Sequence[Entity], mention: Mention | None = None) -> Subject:
        """The namesakes that have what is asked for. The message or the conversation may single one out."""
        readings = self._interpreter.about(message, self._singled_out(message, entities), mention)
        best = max(readings, key=lambda reading: reading.score + 0.2 * bool(reading.entity))
        close = [r for r in readings if r.entity and r.asked and r.score > best.score - _TIE]
        if best.entity and len(close) > 1:
            return Subject([r for r in readings if r.entity and r.asked] if len(entities) < 9 else close, rivals=True)
        return Subject([best], name_entity=len(entities) > 1 or bool(mention and not mention.exact))

    def _singled_out(self, message: str, entities: Sequence[Entity]) -> Sequence[Entity]:
        if len(entities) < 2:
            return entities
        labels = {entity: terms_of(f"{entity.name} {entity.domain}") for entity in entities}
        shared, said = frozenset.intersection(*labels.values()), terms_of(message.replace(ENTITY_SLOT, " "))
        overlap = {
            entity: len({term for term in (terms - shared) & said if len(term) > 1}) for entity, terms in labels.items()
        }
        if max(overlap.values()):
            return [entity for entity in entities if overlap[entity] == max(overlap.values())]
        context = self._context
        recent = [] if context.together or len(context.focus) > 1 else [e for e in context.focus if e in entities]
        return recent or entities

    def _together(self, text: str, mentions: list[Mention]) -> Subject | None:
        """ "A and B" are asked the same; "A's price and B's weight" each their own."""
        if not 1 < len(mentions) <= _MOST_TOGETHER or any(len(mention.entities) > 1 for mention in mentions):
            return None
        joint = rf"(?:[\W_]|{self._profile.finder('conjunctions').pattern}|\b(?:the|of|for|vs)\b|[与跟及])+"
        gaps = [text[a.end : b.start] for a, b in itertools.pairwise(mentions)]
        if all(
            re.fullmatch(joint, gap) and re.search(r"[,、，&/]|[^\W_]", re.sub(r"\b(the|of|for)\b", "", gap))
            for gap in gaps
        ):
            messages = [masked(text, [replace(mentions[0], end=mentions[-1].end)])] * len(mentions)
        else:
            breaks = [re.search(rf"[,，;；?？]|{self._profile.finder('conjunctions').pattern}", gap) for gap in gaps]
            if not all(breaks):
                return None
            cuts = [0, *(m.end + b.end() for m, b in zip(mentions, breaks, strict=False) if b), len(text)]
            messages = [
                masked(text[a:b], [replace(m, start=m.start - a, end=m.end - a)])
                for m, a, b in zip(mentions, cuts, cuts[1:], strict=False)
            ]
        self._interpreter.hear(*messages)
        readings = [
            self._interpreter.about(message, mention.entities)[0]
            for message, mention in zip(messages, mentions, strict=True)
        ]
        answerable = sum(bool(reading.asked) for reading in readings)
        return (
            Subject(readings, name_entity=True) if answerable > 1 or (answerable and len(set(messages)) == 1) else None
        )

    def _named(self, text: str, mentions: Sequence[Mention]) -> Subject | None:
        mentions = sorted(mentions, key=lambda mention: -mention.strength)[:_MOST_MENTIONS]
        if not mentions:
            return None
        if mentions[0].is_strong and mentions[0].entities:
            mentions = [mention for mention in mentions if mention.is_strong]
        messages = [masked(text, [mention]) for mention in mentions]
        self._interpreter.hear(*messages)
        ranked = []
        for mention, message in zip(mentions, messages, strict=True):
            # Beside an unknown name, a common word is just a word.
            if (
                not mention.is_strong
                and mention.entities
                and self._interpreter.names_something(message)
                and len(mentions) == 1
            ):
                continue
            subject = self.among(message, mention.entities, mention)
            reading = subject.readings[0]
            prior = (min(mention.strength, STRONG + 4) - STRONG) * 0.25 + 0.4 * bool(reading.entity)
            ranked.append((bool(reading.asked), min(reading.score, 1.2) + prior, -mention.start, subject))
        return max(ranked, key=lambda entry: entry[:3])[-1] if ranked else None

    def _is_suggested(self, named: Subject | None) -> bool:
        """In "Is it made by X?", X is a value that the user suggests, not the subject."""
        reading = named.readings[0] if named else None
        if not reading or not reading.mention:
            return False
        attributes = {name for entity in self._context.focus for name in self._catalogue.facts_of(entity)}
        could_be_value = any(name in attributes for _, name in reading.mention.uses)
        return could_be_value and (not reading.asked or reading.is_overview or reading.score < 0.5)

    def _implied(self, text: str, earlier: list[Mention], points_back: bool) -> Subject | None:
        """The question names nothing that is stored: it is about the focus, unless it names something else."""
        context, message = self._context, masked(text, [])
        if not context.focus or self._names_unknown(message, points_back):
            return None
        if any(self._turned_away(masked(earlier_text, [])) for earlier_text in context.unconfirmed[-3:]):
            return None
        if context.together:
            readings = self._interpreter.about(message, context.focus[:_MOST_TOGETHER])
            able = [reading for reading in readings if reading.asked]
            return Subject(able or readings[:1], rivals=len(able) > 1, name_entity=True)
        subject = self.among(message, context.focus)
        first = subject.readings[0]
        told = bool(first.asked) and all((first.entity, option.attribute) in context.stated for option in first.asked)
        others = [
            r
            for r in self._interpreter.about(message, [*context.answers[:6], *filter(None, [context.parent])])
            if r.asked
        ]
        fresh = [r for r in others if r.entity != context.parent]
        if len({key_of(r.entity.name) for r in fresh if r.entity}) == 1 and (
            told or fresh[0].score > first.score + _TIE or (first.is_overview and len(context.answers) == 1)
        ):
            return Subject(fresh[:1], name_entity=True)
        if not first.asked and others:
            return Subject(fresh or others, rivals=len(fresh) > 1, name_entity=True)
        return subject

    def _names_unknown(self, message: str, points_back: bool) -> bool:
        heard = self._interpreter.hear(message)
        known = {
            key_of(fact.value)
            for e in self._context.focus[:3]
            for facts in self._catalogue.facts_of(e).values()
            for fact in facts
        }
        known |= {key_of(word) for entity in self._context.focus for word in entity.name.split()}
        question = heard.pieces[0]
        proper = re.findall(r"(?<=[a-z] )[A-Z][\w-]+(?: [A-Z][\w-]+)*|\b[A-Za-z]+-?\d[\w-]*|《.+?》", question)
        strangers = [name for name in proper if key_of(name) not in known and not is_asking(name, self._catalogue)]
        if points_back:
            return heard.names_something > (2 if strangers else 4)
        return heard.names_something > (-3 if strangers else 0)

    def _turned_away(self, message: str) -> bool:
        """Whether an earlier question asked the same sort of thing about something unknown."""
        points_back = bool(self._profile.finder("pronouns").search(message))
        readings = self._interpreter.about(message, self._context.focus[:1])
        return (
            not points_back
            and self._interpreter.names_something(message)
            and self._names_unknown(message, False)
            and bool(readings[0].asked)
        )
