"""Reading what a question wants compared: a direction or a bound, and along what."""

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile, alternatives, any_of
from tripletalk.core.quantities import Quantity, quantities_in
from tripletalk.core.text import fold

Test = Callable[[float, float], bool]

_BOUNDS: dict[str, Test] = {"at_most": operator.le, "at_least": operator.ge, "below": operator.lt, "above": operator.gt}


class Measure(NamedTuple):
    """`direction` is 1 for the highest, -1 for the lowest and 0 for neither. `concepts` are what an adjective
    such as "cheaper" measures. `rest` is the question without all this. "The third cheapest" and "the three
    cheapest" both want three `places`."""

    direction: int
    concepts: tuple[str, ...]
    bounds: tuple[tuple[Test, Quantity], ...]
    rest: str
    places: int = 1


def measure_in(question: str, profile: Profile) -> Measure | None:
    places, text = _places(fold(question).replace("<e>", "<E>"), profile)
    rest = text
    found = list(quantities_in(text))
    for _, (start, end) in reversed(found):
        rest = f"{rest[:start]} {rest[end:]}"
    amounts = [amount for amount, _ in found]
    bounds, rest = _bounds(rest, amounts, profile)
    direction, concepts, rest = _direction(rest, profile, ranks=places > 1)
    if amounts and direction and not bounds and finder(profile, "than").search(text):
        bounds, direction = [(operator.gt if direction > 0 else operator.lt, amounts[0])], 0
    return Measure(direction, concepts, tuple(bounds), " ".join(rest.split()), places) if direction or bounds else None


def _places(text: str, profile: Profile) -> tuple[int, str]:
    pattern, numbers = _ranks(profile)
    match = pattern.search(text)
    return (numbers[match[match.lastindex or 0]], pattern.sub(" ", text, count=1)) if match else (1, text)


def _bounds(text: str, amounts: list[Quantity], profile: Profile) -> tuple[list[tuple[Test, Quantity]], str]:
    """Pair the words such as "under" with the amounts, in order."""
    if len(amounts) == 2 and finder(profile, "between").search(text):
        low, high = amounts
        bounds = [(operator.ge, low._replace(dimension=low.dimension or high.dimension)), (operator.le, high)]
        return list(bounds), finder(profile, "between").sub(" ", text)
    tests: dict[int, Test] = {}
    for key, test in _BOUNDS.items() if amounts else ():
        tests |= {match.start(): test for match in finder(profile, key).finditer(text)}
        text = finder(profile, key).sub(lambda match: " " * len(match[0]), text)
    return [(tests[start], amount) for start, amount in zip(sorted(tests), amounts, strict=False)], text


def _direction(text: str, profile: Profile, ranks: bool) -> tuple[int, tuple[str, ...], str]:
    direction, rest = 0, text
    concepts: tuple[str, ...] = ()
    # A Chinese adjective compares only beside a word of degree. Alone, it asks how much.
    if profile.space or ranks or finder(profile, "degree").search(text):
        for sign, adjectives, measured in _adjectives(profile):
            if adjectives.search(text):
                direction, concepts, rest = sign, measured, adjectives.sub(" ", text, count=1)
                break
    if degree := next((key for key in ("least", "most") if finder(profile, key).search(rest)), None):
        direction, rest = (direction or 1) * (-1 if degree == "least" else 1), finder(profile, degree).sub(" ", rest)
    elif finder(profile, "plain_adjectives").search(text):
        direction = 0
    return direction, concepts, finder(profile, "degree").sub(" ", rest)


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
