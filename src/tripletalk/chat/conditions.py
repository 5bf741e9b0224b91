"""What a message says that the entities sought must have, or must not have or be."""

import re
from collections.abc import Iterable, Sequence

from tripletalk.chat.catalogue import Catalogue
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
        self.text, self.mentions, self._catalogue = text, mentions, catalogue
        self.denied: list[Mention] = []
        denials = re.compile(profile.measures["denial"], re.IGNORECASE)
        for mention in mentions:
            denial = denials.search(self.text, max(0, mention.start - _REACH), mention.start)
            # "Not furnished in Leeds" denies the flag, not the town.
            if denial and all(terms_of(denial[0]).isdisjoint(terms) for terms in catalogue.flags.values()):
                self.text = self.text[: denial.start(1)] + " " * len(denial[1]) + self.text[denial.end(1) :]
                self.denied.append(mention)
            elif self.denied and re.fullmatch(profile.measures["series"], text[self.denied[-1].end : mention.start]):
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
        key = next(key for key, name in mention.uses if name == attribute)
        facts = self._catalogue.knowledge.facts_with(attribute, None if mention in self.denied else key)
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
        return {fact.subject for key, name in uses for fact in self._catalogue.knowledge.facts_with(name, key)}
