"""Reading what a question wants compared: a direction or a bound, and along what."""

import math
import operator
import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile, alternatives, any_of
from tripletalk.core.quantities import Quantity, quantities_in
from tripletalk.core.text import fold

Test = Callable[[float, float], bool]

_BOUNDS: dict[str, Test] = {"at_most": operator.le, "at_least": operator.ge, "below": operator.lt, "above": operator.gt}
_OPPOSITES: dict[Test, Test] = {
    operator.le: operator.gt,
    operator.gt: operator.le,
    operator.ge: operator.lt,
    operator.lt: operator.ge,
}


class Bound(NamedTuple):
    """It stood from `start` to `end` of the question. "Cheaper than $5" brings the adjective's `concepts`."""

    test: Test
    quantity: Quantity
    start: int = 0
    end: int = 0
    concepts: tuple[str, ...] = ()


class Measure(NamedTuple):
    """`direction` is 1 for the highest, -1 for the lowest and 0 for neither. `concepts` are what an adjective
    such as "cheaper" measures. `rest` is the question with all this blanked out. "The third cheapest" and "the three
    cheapest" both want three `places`."""

    direction: int
    concepts: tuple[str, ...]
    bounds: tuple[Bound, ...]
    rest: str
    places: int = 1


def measure_in(question: str, profile: Profile) -> Measure | None:
    places, text = _places(fold(question).replace("<e>", "<E>"), profile)
    amounts, rest = [Bound(operator.eq, amount, *span) for amount, span in quantities_in(text)], text
    for amount in amounts:
        rest = blanked(rest, amount.start, amount.end)
    bounds, rest = _bounds(rest, amounts, profile)
    direction, concepts, rest = _direction(rest, profile, ranks=places > 1)
    if amounts and direction and not bounds and finder(profile, "than").search(text):
        test = operator.gt if direction > 0 else operator.lt
        bounds, direction = [amounts[0]._replace(test=test, concepts=concepts)], 0
    return Measure(direction, concepts, tuple(bounds), rest, places) if direction or bounds else None


def beyond(quantity: Quantity, direction: int) -> Bound:
    """Just past a stored amount. A round one would be taken for a whole year, which January is not."""
    past = quantity._replace(amount=math.nextafter(quantity.amount, direction * math.inf))
    return Bound(operator.ge if direction > 0 else operator.le, past)


def blanked(text: str, start: int, end: int) -> str:
    """Other positions stay as they are."""
    return text[:start] + " " * (end - start) + text[end:]


def _blanks(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _places(text: str, profile: Profile) -> tuple[int, str]:
    pattern, numbers = _ranks(profile)
    match = pattern.search(text)
    return (numbers[match[match.lastindex or 0]], blanked(text, *match.span())) if match else (1, text)


def _bounds(text: str, amounts: list[Bound], profile: Profile) -> tuple[list[Bound], str]:
    """Pair the words such as "under" with the amounts: in order, or by nearness if some are left over."""
    bounds, free = [], list(amounts)
    for low, high in pairwise(amounts) if finder(profile, "between").search(text) else ():
        if low in free and re.fullmatch(profile.measures["up_to"], text[low.end : high.start]):
            lowest = low.quantity._replace(dimension=low.quantity.dimension or high.quantity.dimension)
            ends = ((operator.ge, lowest), (operator.le, high.quantity))
            bounds += [Bound(test, quantity, low.start, high.end) for test, quantity in ends]
            free = [amount for amount in free if amount not in (low, high)]
            text = finder(profile, "between").sub(_blanks, blanked(text, low.end, high.start))
    words = []
    for key, test in _BOUNDS.items() if amounts else ():
        for word in finder(profile, key).finditer(text):
            denial = re.compile(profile.measures["opposite"]).search(text, 0, word.start())
            text = blanked(blanked(text, *denial.span(1)) if denial else text, *word.span())
            words.append((word.span(), _OPPOSITES[test] if denial else test))
    in_order = len(words) == len(free)
    for (start, end), test in sorted(words, key=lambda word: word[0])[: len(free)]:
        amount = free[0] if in_order else min(free, key=lambda one: max(one.start - end, start - one.end))
        free.remove(amount)
        bounds.append(Bound(test, amount.quantity, min(start, amount.start), max(end, amount.end)))
    return sorted(bounds, key=lambda bound: bound.start), text


def _direction(text: str, profile: Profile, ranks: bool) -> tuple[int, tuple[str, ...], str]:
    direction, rest = 0, text
    concepts: tuple[str, ...] = ()
    # A Chinese adjective compares only beside a word of degree. Alone, it asks how much.
    if profile.space or ranks or finder(profile, "degree").search(text):
        for sign, adjectives, measured in _adjectives(profile):
            if adjectives.search(text):
                direction, concepts, rest = sign, measured, adjectives.sub(_blanks, text, count=1)
                break
    if degree := next((key for key in ("least", "most") if finder(profile, key).search(rest)), None):
        direction = (direction or 1) * (-1 if degree == "least" else 1)
        rest = finder(profile, degree).sub(_blanks, rest)
    elif finder(profile, "plain_adjectives").search(text):
        direction = 0
    return direction, concepts, finder(profile, "degree").sub(_blanks, rest)


@cache
def finder(profile: Profile, key: str) -> re.Pattern[str]:
    return any_of(alternatives(profile.measures[key]))


@cache
def _ranks(profile: Profile) -> tuple[re.Pattern[str], dict[str, int]]:
    ordinals, counts = profile.choices("ordinals"), alternatives(profile.measures["counts"])
    digits = [str(place) for place in range(1, len(counts) + 1)]
    numbers = {word: place for words in (ordinals, counts, digits) for place, word in enumerate(words, 1)}
    pattern = substitute(profile.measures["rank"], nth="|".join(ordinals), n="|".join([*counts, *digits[::-1]]))
    return re.compile(pattern), numbers


@cache
def _adjectives(profile: Profile) -> list[tuple[int, re.Pattern[str], tuple[str, ...]]]:
    """The longest first: "年轻" is not "轻"."""
    signs = {"high": 1, "low": -1}
    entries = [
        (sign, words, concepts) for key, sign in signs.items() for words, concepts in profile.measures[key].items()
    ]
    entries.sort(key=lambda entry: -max(map(len, alternatives(entry[1]))))
    return [(sign, any_of(alternatives(words)), tuple(concepts.split())) for sign, words, concepts in entries]
