"""What a message says that the entities sought must have, or must not have or be."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.measures import blanked, finder
from tripletalk.chat.mentions import Mention
from tripletalk.chat.terms import terms_of
from tripletalk.core.languages.profile import Profile
from tripletalk.core.records import Entity, Fact

# A denial stands no further than this before what it denies.
_REACH = 48
_SAMPLE = 12


class Conditions:
    """`text` is the message with the words that deny a mention blanked out, so that they deny nothing else."""

    def __init__(self, text: str, mentions: Sequence[Mention], catalogue: Catalogue, profile: Profile) -> None:
        self.text, self.mentions, self._catalogue = text, _with_alternatives_joined(text, mentions, profile), catalogue
        # A turn may try several readings, and an attribute can have a great many facts.
        self.facts_with = cache(catalogue.knowledge.facts_with)
        self.denied: list[Mention] = []
        denials = re.compile(profile.measures["denial"], re.IGNORECASE)
        for mention in self.mentions:
            denial = denials.search(self.text, max(0, mention.start - _REACH), mention.start)
            # "Not furnished in Leeds" denies the flag, not the town.
            if denial and all(terms_of(denial[0]).isdisjoint(terms) for terms in catalogue.flags.values()):
                self.text = blanked(self.text, *denial.span(1))
                self.denied.append(mention)
            elif self.denied and _continues(self.denied[-1], mention, text, profile):
                self.denied.append(mention)

    def narrowed(self, facts: Sequence[Fact], mentions: Iterable[Mention]) -> list[Fact]:
        """The facts of the entities that meet these conditions. One that lacks the attribute meets neither kind."""
        for mention in mentions:
            holders = self._subjects(mention.uses)
            if mention not in self.denied:
                facts = [fact for fact in facts if fact.subject in holders]
            elif mention.uses:
                others = self._subjects((None, name) for _, name in mention.uses) - holders
                facts = [fact for fact in facts if fact.subject in others]
            else:
                facts = [fact for fact in facts if fact.subject not in mention.entities]
        return list(facts)

    def holders(self, mention: Mention, attribute: str) -> list[Fact]:
        """The facts that have the mentioned value, or another if it is denied, and meet the other conditions.

        A word that happens to be a value is a condition only on entities that have its attribute.
        """
        mention = next((own for own in self.mentions if own.uses and own.overlaps(mention)), mention)
        keys = [None] if mention in self.denied else [key for key, name in mention.uses if name == attribute]
        facts = [fact for key in keys for fact in self.facts_with(attribute, key)]
        owned = {name for fact in facts[:_SAMPLE] for name in self._catalogue.facts_of(fact.subject)}
        further = [
            other
            for other in self.mentions
            if not other.overlaps(mention)
            and (names := {name for _, name in other.uses}) & owned
            and attribute not in names
        ]
        return self.narrowed(facts, dict.fromkeys([*self.denied, *further]))

    def _subjects(self, uses: Iterable[tuple[str | None, str]]) -> set[Entity]:
        return {fact.subject for key, name in uses for fact in self.facts_with(name, key)}


def _continues(last: Mention, mention: Mention, text: str, profile: Profile) -> bool:
    """Whether both are items of one series: two values of an attribute, or two entities."""
    attributes = [{name for _, name in one.uses} or {""} for one in (last, mention)]
    gap = text[last.end : mention.start]
    return not attributes[0].isdisjoint(attributes[1]) and bool(re.fullmatch(profile.measures["series"], gap))


def _with_alternatives_joined(text: str, mentions: Sequence[Mention], profile: Profile) -> list[Mention]:
    """ "Red or blue" is one condition, which either value meets."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined and not mention.entities and not joined[-1].entities else None
        either = last and finder(profile, "either").search(text, last.end, mention.start)
        if last and either and _continues(last, mention, text, profile):
            joined[-1] = replace(last, end=mention.end, uses=last.uses + mention.uses)
        else:
            joined.append(mention)
    return joined
