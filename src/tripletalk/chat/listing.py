"""Replies that code words: lists in pages, counts, overviews and requests to choose."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from tripletalk.chat.answers import Answer, Worded
from tripletalk.chat.catalogue import Catalogue
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import is_alias
from tripletalk.core.records import Entity, Fact
from tripletalk.core.values import is_prose, truth_of

Item = TypeVar("Item")

PAGE = 20
_OVERVIEW_PAGE = 8
_MOST_CHOICES = 8


class Lister:
    """`page` counts from 0, and rises each time the user asks for more."""

    def __init__(self, catalogue: Catalogue, profile: Profile, page: int = 0) -> None:
        self.catalogue, self.profile, self.page = catalogue, profile, page

    def say(self, reply: str, **fields: object) -> str:
        return substitute(self.profile.replies[reply], **{name: str(value) for name, value in fields.items()})

    def label(self, attribute: str) -> str:
        return self.catalogue.label(attribute, self.profile.language)

    def shown(self, items: Sequence[Item], size: int = PAGE) -> Sequence[Item]:
        return items[self.page * size : (self.page + 1) * size]

    def paged(self, text: str, facts: Sequence[Fact], total: int, size: int = PAGE) -> Worded:
        """Add where this page lies in the whole."""
        first, last = self.page * size + 1, min(total, (self.page + 1) * size)
        if first > total:
            return Worded(self.say("no_more"))
        notes = [self.say("page", first=first, last=last, total=total)] * (total > size) + [self.say("ask_more")] * (
            last < total
        )
        return Worded(self.profile.space.join([text, *notes]), tuple(facts))

    def values(self, facts: Sequence[Fact]) -> Worded:
        """One attribute's values, with their number."""
        shown, label = self.shown(facts), self.label(facts[0].attribute)
        many = self.profile.plural(label) if len(facts) > 1 else label
        values = self.profile.listing([fact.value for fact in shown])
        return self.paged(
            self.say("count", entity=facts[0].entity, count=len(facts), many=many, values=values), shown, len(facts)
        )

    def holders(self, facts: Sequence[Fact], counting: bool) -> Worded:
        """The entities that have one value."""
        shown = self.shown(facts)
        names = self.profile.listing(self.names([fact.subject for fact in shown]))
        reply = "found" if truth_of(facts[0].value) is None else "found_flag"
        text = self.say(reply, names=names, attribute=self.label(facts[0].attribute), value=self.value(facts[0]))
        total = [self.say("total", count=len(facts))] * (counting and len(facts) <= PAGE)
        return self.paged(self.profile.space.join([text, *total]), shown, len(facts))

    def matching(self, facts: Sequence[Fact], counting: bool) -> Worded:
        """Entities that fit a condition, each with its own value."""
        shown, reply = self.shown(facts), "matching_count" if counting else "matching"
        text = self.say(reply, attribute=self.label(facts[0].attribute), count=len(facts), items=self.items(shown))
        return self.paged(text, shown, len(facts))

    def overview(self, entity: Entity) -> Worded:
        groups = [
            facts
            for attribute, facts in self.catalogue.facts_of(entity).items()
            if not is_alias(attribute) and not (is_description(attribute) and is_prose(facts[0].value))
        ] or list(self.catalogue.facts_of(entity).values())
        shown = self.shown(groups, _OVERVIEW_PAGE)
        pairs = [
            self.say(
                "pair",
                attribute=self.label(facts[0].attribute),
                value=self.profile.listing([*map(self.value, facts[:PAGE]), *["…"] * (len(facts) > PAGE)]),
            )
            for facts in shown
        ]
        text = self.say("overview", entity=entity.name, values=self.profile.replies["pairs"].join(pairs))
        return self.paged(text, [fact for facts in shown for fact in facts[:PAGE]], len(groups), _OVERVIEW_PAGE)

    def clarify(self, entities: Sequence[Entity], confidence: float) -> Answer:
        names = [*self.names(entities[:_MOST_CHOICES]), *[self.say("another")] * (len(entities) > _MOST_CHOICES)]
        text = self.say("clarify", names=self.profile.listing(names, self.profile.replies["or"]))
        return Answer((Worded(text),), confidence, "clarify")

    def items(self, facts: Sequence[Fact]) -> str:
        return self.profile.listing([self.say("item", entity=fact.entity, value=fact.value) for fact in facts])

    def value(self, fact: Fact) -> str:
        truth = truth_of(fact.value)
        return fact.value if truth is None else self.say("true" if truth else "false")

    def names(self, entities: Sequence[Entity]) -> list[str]:
        """Namesakes are told apart by their domains."""
        counts = Counter(entity.name for entity in entities)
        return [e.name if counts[e.name] == 1 else self.say("item", entity=e.name, value=e.domain) for e in entities]
