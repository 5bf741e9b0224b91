"""Reading what a question wants compared: a direction or a bound, and along what."""

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from tripletalk.core.languages.profile import Profile, alternatives, any_of
from tripletalk.core.quantities import Quantity, quantities_in
from tripletalk.core.text import fold

Test = Callable[[float, float], bool]

_BOUNDS: dict[str, Test] = {"at_most": operator.le, "at_least": operator.ge, "below": operator.lt, "above": operator.gt}


class Measure(NamedTuple):
    """`direction` is 1 for the highest, -1 for the lowest and 0 for neither. `concepts` are what an adjective
    such as "cheaper" measures. `rest` is the question without all this."""

    direction: int
    concepts: tuple[str, ...]
    bounds: tuple[tuple[Test, Quantity], ...]
    rest: str


def measure_in(question: str, profile: Profile) -> Measure | None:
    text = fold(question).replace("<e>", "<E>")
    amounts = list(quantities_in(text))
    rest = text
    for _, (start, end) in reversed(amounts):
        rest = f"{rest[:start]} {rest[end:]}"
    tests = []
    for key, test in _BOUNDS.items() if amounts else ():
        rest, count = finder(profile, key).subn(" ", rest)
        tests += [(finder(profile, key).search(text).start(), test)] if count else []  # type: ignore[union-attr]
    direction, concepts = 0, ()
    for sign, adjectives, measured in _adjectives(profile):
        # A Chinese adjective compares only after a word of degree or in a choice; alone, it just asks how much.
        if not direction and adjectives.search(rest) and (profile.space or finder(profile, "degree").search(rest)):
            direction, concepts, rest = sign, measured, adjectives.sub(" ", rest, count=1)
    degree = next((key for key in ("least", "most") if finder(profile, key).search(rest)), None)
    if degree:
        direction = (direction or 1) * (-1 if degree == "least" else 1)
        rest = finder(profile, degree).sub(" ", rest)
    elif direction and finder(profile, "plain_adjectives").search(text):
        direction = 0
    bounds = [
        (test, amount)
        for (_, test), (amount, _) in zip(sorted(tests, key=operator.itemgetter(0)), amounts, strict=False)
    ]
    if len(amounts) == 2 and finder(profile, "between").search(text):
        (low, _), (high, _) = amounts
        bounds = [(operator.ge, low._replace(dimension=low.dimension or high.dimension)), (operator.le, high)]
        rest = finder(profile, "between").sub(" ", rest)
    elif amounts and direction and not bounds and finder(profile, "than").search(text):
        bounds, direction = [(operator.gt if direction > 0 else operator.lt, amounts[0][0])], 0
    rest = finder(profile, "degree").sub(" ", rest)
    return Measure(direction, concepts, tuple(bounds), " ".join(rest.split())) if direction or bounds else None


@cache
def finder(profile: Profile, key: str) -> re.Pattern[str]:
    return any_of(alternatives(profile.measures[key]))


@cache
def _adjectives(profile: Profile) -> list[tuple[int, re.Pattern[str], tuple[str, ...]]]:
    """The longest first: "年轻" is not "轻"."""
    entries = [(sign, *entry) for sign, key in ((1, "high"), (-1, "low")) for entry in profile.measures[key].items()]
    entries.sort(key=lambda entry: -max(map(len, alternatives(entry[1]))))
    return [(sign, any_of(alternatives(words)), tuple(concepts.split())) for sign, words, concepts in entries]
