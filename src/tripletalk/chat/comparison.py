"""Comparisons, extremes and filters, computed from the values."""

import math
from collections import Counter
from collections.abc import Sequence

from tripletalk.chat.answers import Worded
from tripletalk.chat.listing import Lister
from tripletalk.chat.measures import Bound, Measure
from tripletalk.core.languages.profile import alternatives
from tripletalk.core.quantities import ANY_UNIT, CURRENCIES, Quantity, comparable, quantity_of
from tripletalk.core.records import Fact

Measured = list[tuple[Fact, Quantity]]


def compare(facts: Sequence[Fact], direction: int, lister: Lister) -> Worded:
    """A few named entities, all of which must be comparable. The winner is named first."""
    label, measured = lister.label(facts[0].attribute), _measured(facts)
    if len(measured) < len(facts) or len({fact.subject for fact in facts}) < len(facts):
        return Worded(lister.say("incomparable", attribute=label, items=lister.items(facts)), tuple(facts))
    best, words = winners(measured, direction), _words_for(measured, direction, lister)
    if len(best) > 1:
        reply = "same" if len(best) == len(facts) else "tie"
        return Worded(lister.say(reply, **words, items=lister.items(best)), tuple(best))
    others = [fact for fact in facts if fact not in best]
    text = lister.say("ahead", **words, entity=best[0].entity, value=best[0].value, others=lister.items(others))
    return Worded(text, (*best, *others))


def survey(facts: Sequence[Fact], measure: Measure, counting: bool, lister: Lister) -> Worded:
    """All that meet the bounds, or the extreme ones among those. It says how many values could not be read."""
    label = lister.label(facts[0].attribute)
    measured = _measured(facts, _dimension(measure.bounds))
    if not measured:
        return Worded(lister.say("incomparable", attribute=label, items=lister.items(facts[:3])), tuple(facts[:3]))
    fitting = [(fact, quantity) for fact, quantity in measured if _meets(quantity, measure.bounds)]
    if measure.direction and fitting:
        found = winners(fitting, measure.direction, measure.places)
    else:
        found = [fact for fact, _ in sorted(fitting, key=lambda pair: pair[1].amount)]
    shown, words = lister.shown(found), _words_for(measured, measure.direction, lister)
    if not found:
        worded = Worded(lister.say("none_matching"))
    elif measure.direction and len(found) == 1:
        worded = lister.paged(lister.say("extreme", **words, entity=found[0].entity, value=found[0].value), shown, 1)
    elif measure.direction:
        text = lister.say("ranking" if measure.places > 1 else "tie", **words, items=lister.items(shown))
        worded = lister.paged(text, shown, len(found))
    else:
        worded = lister.matching(found, counting)
    if unread := len(facts) - len(measured):
        return Worded(worded.text + lister.profile.space + lister.say("left_out", count=unread), worded.facts)
    return worded


def within(facts: Sequence[Fact], bounds: Sequence[Bound]) -> Sequence[Fact]:
    return [fact for fact, q in _measured(facts, _dimension(bounds)) if _meets(q, bounds)] if bounds else facts


def extreme_of(facts: Sequence[Fact], direction: int) -> Fact | None:
    """None if the values cannot all be compared, or tie."""
    measured = _measured(facts)
    best = winners(measured, direction) if facts and len(measured) == len(facts) else []
    return best[0] if len(best) == 1 else None


def winners(measured: Measured, direction: int, places: int = 1) -> list[Fact]:
    """In order, with all that tie for the last place."""
    ranked = sorted(((quantity.amount * direction, fact) for fact, quantity in measured), key=lambda pair: -pair[0])
    last = ranked[:places][-1][0]
    return [fact for amount, fact in ranked if amount > last or math.isclose(amount, last)]


def _words_for(measured: Measured, direction: int, lister: Lister) -> dict[str, str]:
    fact, quantity = measured[0]
    key = ("high" if direction > 0 else "low") + "_date" * quantity.is_date
    more, most = alternatives(lister.profile.replies[key])
    return {"attribute": lister.label(fact.attribute), "more": more, "most": most}


def _measured(facts: Sequence[Fact], dimension: str | None = None) -> Measured:
    """Those in the given dimension, or else in the commonest. Bare numbers may be any currency."""
    read = [(fact, quantity) for fact in facts if (quantity := quantity_of(fact.value))]
    dimensions = Counter(quantity.dimension for _, quantity in read if quantity.dimension != ANY_UNIT)
    if not dimensions:
        return read
    if dimension is None or (set(dimensions) == {""} and dimension in CURRENCIES):
        dimension = dimensions.most_common(1)[0][0]
    return [(fact, quantity) for fact, quantity in read if comparable(quantity, Quantity(0, dimension))]


def _dimension(bounds: Sequence[Bound]) -> str | None:
    dimensions = (bound.quantity.dimension for bound in bounds)
    return next((dimension for dimension in dimensions if dimension not in ("", ANY_UNIT)), None)


def _meets(quantity: Quantity, bounds: Sequence[Bound]) -> bool:
    """June 2015 is not after 2015."""
    year = math.floor(quantity.amount) if quantity.is_date else quantity.amount
    return all(b.test(year if b.quantity.amount % 1 == 0 else quantity.amount, b.quantity.amount) for b in bounds)
