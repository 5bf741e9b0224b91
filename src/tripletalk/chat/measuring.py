"""Which attribute a comparison orders by, and which one each of its bounds limits."""

from collections.abc import Collection, Iterable, Sequence

from tripletalk.chat.measures import Bound, Measure
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.profile import language_of, readable
from tripletalk.core.languages.wordings import concepts_named, concepts_within
from tripletalk.core.names import short_name
from tripletalk.core.quantities import CURRENCIES, quantity_of
from tripletalk.core.text import words_of

# The likeliest first. A bare number under one of these is a sum of money.
_MONEY = ("price", "admission", "nightly_rate", "fee", "rent", "salary", "revenue", "budget", "box_office")


def name_terms(attribute: str) -> frozenset[str]:
    return terms_of(short_name(readable(attribute)))


class Measurer:
    """For one measure, among the `candidates`. `named` are those that the question spells out."""

    def __init__(self, interpreter: Interpreter, measure: Measure, candidates: Iterable[str]) -> None:
        self._interpreter, self._measure = interpreter, measure
        self._candidates = sorted(candidates, key=lambda name: language_of(name) != interpreter.profile.language)
        said = terms_of(SLOT.sub(" ", measure.rest))
        self.named = [name for name in self._candidates if coverage(name_terms(name), said) > 0.99]

    def ordered_by(self, bounded: Collection[str | None] = ()) -> str | None:
        """The one that the question names, unless that is for a bound, else what the adjective measures."""
        meant = _meant(self._measure.concepts, self._candidates)
        named = [name for name in self.named if name in meant] or [
            name for name in self.named if not (meant and name in bounded)
        ]
        if named or meant:
            return max(named, key=len) if named else meant[0]
        return None if self._measure.concepts else self._asked(self._candidates)

    def bounded_by(self, bound: Bound) -> str | None:
        """Of those in the bound's unit, the one named nearest to it, else the one that the other words suggest."""
        in_unit = self._in_unit(bound.quantity.dimension)
        fitting = in_unit or self._candidates
        if named := [name for name in self.named if name in fitting]:
            return min(named, key=lambda name: (self._distance(name, bound), -len(name)))
        if meant := _meant(bound.concepts, fitting):
            return meant[0]
        if len(in_unit) == 1:
            return in_unit[0]
        concepts = (*self._measure.concepts, *(_MONEY if bound.quantity.dimension in CURRENCIES else ()))
        return self._asked(fitting) or next(iter(_meant(concepts, fitting)), None)

    def _in_unit(self, dimension: str) -> list[str]:
        money = _meant(_MONEY, self._candidates) if dimension in CURRENCIES else []
        attributes = self._interpreter.catalogue.attributes
        return [
            name
            for name in (self._candidates if dimension else ())
            if any(
                quantity.dimension == dimension or (name in money and not quantity.dimension)
                for quantity in filter(None, map(quantity_of, attributes[name].samples))
            )
        ]

    def _distance(self, attribute: str, bound: Bound) -> int:
        own = [word for word in words_of(self._measure.rest) if terms_of(word.text) & name_terms(attribute)]
        return min((max(word.start - bound.end, bound.start - word.end) for word in own), default=0)

    def _asked(self, candidates: Sequence[str]) -> str | None:
        options = [self._interpreter.catalogue.option(name) for name in candidates]
        scores = self._interpreter.scores(" ".join(self._measure.rest.split()), options) if options else {}
        best = max(scores, key=scores.__getitem__, default=None)
        return best.attribute if best and scores[best] > 0 else None


def _meant(concepts: Sequence[str], candidates: Sequence[str]) -> list[str]:
    finders = (concepts_named, concepts_within)
    return [name for concept in concepts for find in finders for name in candidates if concept in find(name)]
