"""Questions that range over several entities: the cheaper, the heaviest, those under a price, those with a flag."""

import re
from collections.abc import Sequence

from tripletalk.chat.answers import Answer
from tripletalk.chat.asking import asking_part, is_yes_no
from tripletalk.chat.comparison import compare, extreme_of, survey, within
from tripletalk.chat.conditions import Conditions
from tripletalk.chat.context import Context
from tripletalk.chat.listing import Lister
from tripletalk.chat.measures import Bound, Measure, beyond, finder, measure_in
from tripletalk.chat.measuring import Measurer, name_terms
from tripletalk.chat.mentions import Mention, is_asking, masked
from tripletalk.chat.narrowing import Narrower
from tripletalk.chat.picks import CERTAIN
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.strangers import points_back
from tripletalk.chat.terms import terms_of
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.quantities import quantity_of
from tripletalk.core.records import Entity, Fact
from tripletalk.core.values import truth_of

_CONFIDENCE = 0.85
_UNKNOWN = Answer((), _CONFIDENCE, "unknown")


class Surveyor:
    """If it has no answer but `has_conditions`, a plain list of the entities with some value would overlook them."""

    def __init__(self, interpreter: Interpreter, context: Context, conditions: Conditions, lister: Lister) -> None:
        self._interpreter, self._context, self._lister = interpreter, context, lister
        self._catalogue, self._profile = interpreter.catalogue, interpreter.profile
        self._narrower, self._denied = Narrower(interpreter, conditions), conditions.denied
        self._facts_with = conditions.facts_with
        self.has_conditions = False
        self._text = text = conditions.text
        self._question = asking_part(text, self._profile)
        self._mentions = [m for m in conditions.mentions if not quantity_of(text[m.start : m.end])]

    def answer(self) -> Answer | Mention | None:
        """An answer, or the entity that "the cheaper one" stands for when something else is asked about it."""
        named = [mention for mention in self._mentions if mention.entities and mention.is_strong]
        measure = measure_in(asking_part(masked(self._text, named), self._profile), self._profile)
        if not self._says("than"):
            named = [mention for mention in named if mention not in self._denied]
        only_values, focus = all(mention.uses for mention in named), self._context.focus
        if measure is None:
            return self._flagged() if only_values else None
        entities = [mention.entities[0] for mention in named]
        if rival := self._rival(measure, entities):
            return self._beyond(rival, measure, named)
        if len(entities) == 1 and self._says("than") and focus != tuple(entities):
            entities = [*focus[:1], *entities]
        elif not entities and measure.bounds and self._says("of_them") and self._listed():
            return self._surveyed(measure, self._listed())
        elif not entities and not measure.bounds and self._says("among_listed"):
            entities = self._listed() or list(dict.fromkeys(self._context.seen))[-2:]
        if len(entities) > 1 and measure.direction:
            return self._compared(entities, measure) if named else self._among(entities, measure)
        is_about_focus = focus and not named and self._says("belonging") and points_back(self._question, self._profile)
        if not only_values or is_about_focus:
            return None
        if self._says("ranging") or self._says("superlative") or measure.places > 1 or not focus:
            return self._picked() or self._surveyed(measure)
        return None

    def _says(self, key: str) -> bool:
        return bool(finder(self._profile, key).search(self._question))

    def _listed(self) -> list[Entity]:
        return list(self._context.focus) if self._context.together else self._context.listed

    def _rival(self, measure: Measure, named: Sequence[Entity]) -> Entity | None:
        """The entity to beat, in "What is lighter than X?" and in "Anything cheaper?"."""
        if not measure.direction or measure.bounds or self._says("superlative"):
            return None
        rivals: Sequence[Entity] = ()
        if named and self._says("than") and (self._says("seeking") or self._says("which_others")):
            rivals = named
        elif not named and measure.concepts and self._says("seeking"):
            rivals = self._context.focus if re.search(self._profile.measures["comparative"], self._question) else ()
        return rivals[0] if len(rivals) == 1 else None

    def _beyond(self, rival: Entity, measure: Measure, named: Sequence[Mention]) -> Answer | None:
        own = self._catalogue.facts_of(rival)
        attribute = Measurer(self._interpreter, measure, own).ordered_by()
        quantity = quantity_of(own[attribute][0].value) if attribute else None
        if not attribute or not quantity:
            return None
        mentions = [mention for mention in self._mentions if mention not in named]
        facts = self._facts_with(attribute)
        facts = self._narrower.narrowed(facts, measure.rest, mentions, [attribute])
        return self._told(facts, measure._replace(direction=0, bounds=(beyond(quantity, measure.direction),)))

    def _among(self, entities: Sequence[Entity], measure: Measure) -> Answer | Mention | None:
        """Those just spoken of. A question with conditions of its own is about all, unless it says "of them"."""
        if pick := self._picked(entities):
            return pick
        if not self._is_conditional(self._question, self._mentions):
            return self._compared(entities, measure)
        return self._picked() or self._surveyed(measure, entities if self._says("of_them") else ())

    def _is_conditional(self, text: str, mentions: Sequence[Mention]) -> bool:
        return any(m.uses or m in self._denied for m in mentions) or bool(self._narrower.flags_named(text))

    def _compared(self, entities: Sequence[Entity], measure: Measure) -> Answer | None:
        facts = self._shared(entities, measure)
        if not facts:
            return _UNKNOWN if measure.concepts else None
        if measure.places > 1:
            return self._told(facts, measure)
        return Answer((compare(facts, measure.direction, self._lister),), _CONFIDENCE)

    def _shared(self, entities: Sequence[Entity], measure: Measure) -> list[Fact]:
        """Of the attribute that the measure orders by, if they all have it."""
        owned = [self._catalogue.facts_of(entity) for entity in entities]
        shared = [name for name in owned[0] if all(name in facts for facts in owned)]
        attribute = Measurer(self._interpreter, measure, shared).ordered_by()
        return [fact for facts in owned for fact in facts[attribute]] if attribute else []

    def _picked(self, listed: Sequence[Entity] = ()) -> Mention | None:
        """In "How heavy is the cheapest one?", a phrase ranks the entities and the rest asks about the winner."""
        profile, text = self._profile, self._text
        pattern = substitute(profile.measures["pick"], kinds="|".join(profile.choices("kinds")))
        phrase = re.search(pattern, text, re.IGNORECASE)
        measure = phrase and measure_in(phrase[1], profile)
        if not phrase or not measure or not measure.direction or measure.places > 1:
            return None
        pick = Mention(*phrase.span(1), CERTAIN, exact=False)
        inside = [mention for mention in self._mentions if mention.overlaps(pick)]
        # "Is the cheapest one white?" suggests a value. Anywhere else, one outside the phrase would be overlooked.
        suggested = [m for m in self._mentions if m not in inside and is_yes_no(self._question, profile)]
        rest = SLOT.sub(" ", asking_part(masked(text, sorted([pick, *suggested], key=lambda m: m.start)), profile))
        if not (terms_of(rest) or suggested) or not (listed or is_asking(rest, self._catalogue)):
            return None
        if listed and (measure.bounds or self._is_conditional(phrase[1], inside)):
            return None
        facts, own = (self._shared(listed, measure), measure) if listed else self._found(measure, inside)
        best = extreme_of(within(facts, own.bounds), measure.direction)
        if not best:
            return None
        reading = self._interpreter.about(masked(text, [pick]), best.subject)
        asks_more = reading.asked and not reading.is_overview and reading.asked[0].attribute != best.attribute
        return Mention(pick.start, pick.end, CERTAIN, (best.subject,), exact=False) if asks_more else None

    def _surveyed(self, measure: Measure, listed: Sequence[Entity] = ()) -> Answer | None:
        facts, measure = self._found(measure, self._mentions)
        return self._told([fact for fact in facts if not listed or fact.subject in listed], measure)

    def _found(self, measure: Measure, mentions: Sequence[Mention]) -> tuple[list[Fact], Measure]:
        """The facts to tell, of the entities that meet every other condition, and what is left of the measure."""
        amounts = [a.name for a in self._catalogue.attributes.values() if any(map(quantity_of, a.samples))]
        measurer = Measurer(self._interpreter, measure, amounts)
        bounds: dict[str | None, list[Bound]] = {}
        for bound in measure.bounds:
            bounds.setdefault(measurer.bounded_by(bound), []).append(bound)
        told = measurer.ordered_by(bounds) if measure.direction else next(iter(bounds))
        used = [name for name in dict.fromkeys((told, *bounds)) if name]
        self.has_conditions |= bool(used)
        terms = frozenset().union(*map(name_terms, used))
        if not told or None in bounds or any(name_terms(name) - terms for name in measurer.named):
            return [], measure
        facts = self._narrower.narrowed(self._facts_with(told), measure.rest, mentions, used)
        for attribute in used[1:]:
            holders = {fact.subject for fact in within(self._facts_with(attribute), bounds[attribute])}
            facts = [fact for fact in facts if fact.subject in holders]
        return facts, measure._replace(bounds=tuple(bounds.get(told, ())))

    def _told(self, facts: Sequence[Fact], measure: Measure) -> Answer | None:
        if not facts:
            return None
        return Answer((survey(facts, measure, self._says("counting"), self._lister),), _CONFIDENCE, pages=True)

    def _flagged(self) -> Answer | None:
        """ "Which ones are waterproof?" """
        profile, question, narrower = self._profile, self._question, self._narrower
        if not narrower.flags_named(question):
            return None
        is_open = not self._context.focus and profile.finder("question_words").search(question)
        if not self._says("ranging") and not (is_open and narrower.names_only_flags(question)):
            return None
        listed = self._listed() if self._says("of_them") else []
        unranged = finder(profile, "ranging").sub("", question)
        flags = narrower.flags_in(question)
        self.has_conditions = True
        if not flags or (not listed and profile.finder("pronouns").search(unranged)):
            return None
        facts = self._facts_with(next(iter(flags)))
        facts = [fact for fact in facts if truth_of(fact.value) is not None and (not listed or fact.subject in listed)]
        if not (facts := narrower.narrowed(facts, question, self._mentions, ())):
            return _UNKNOWN
        return Answer((self._lister.holders(facts, self._says("counting")),), _CONFIDENCE, pages=True)
