"""Guessing a reply from the pieces of earlier ones, so that one pass can check many tokens."""

import threading
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

_MOST_CONTEXTS = 60_000
_LONGEST_GUESS = 32
# Each guessed token costs a twentieth of a pass, so guessing stops when the chance of reaching it falls to this.
_LEAST_CHANCE = 0.12
_DOUBT = 1.0
_HINT_WEIGHT = 0.15
_SLOT = -1
_START: tuple[int, ...] = (-2, -2, -2)
# How far each of `_contexts` is trusted.
_TRUST = (600.0, 60.0, 25.0, 9.0, 4.0, 2.0, 8.0, 1.5, 1.5, 0.5, 0.3)


class Plan(NamedTuple):
    """A reply makes `points` in turn, and each is made once its keyword is written. `manner` is what sways wording."""

    points: tuple[Hashable, ...]
    keywords: tuple[int, ...]
    voice: int = -1
    manner: Hashable = None


class Drafter:
    """Counts which token followed each context. Thread-safe.

    How a voice opens and joins clauses is learned apart from how an attribute is worded, so a combination that was
    never asked for is guessed well too.
    """

    def __init__(self, slots: Collection[int], end: int) -> None:
        self._slots, self._end = slots, end
        self._counts: dict[Hashable, dict[int, float]] = {}
        self._lock = threading.Lock()

    def learn(self, plan: Plan, reply: Sequence[int], is_hint: bool = False) -> None:
        """A hint is a way to make one point, not a whole reply."""
        written, made = _START, 0
        with self._lock:
            if len(self._counts) > _MOST_CONTEXTS:
                self._counts = {}
            for token in reply if is_hint else (*reply, self._end):
                general = _SLOT if token in self._slots else token
                for context in _contexts(plan, written, made):
                    counts = self._counts.setdefault(context, {})
                    counts[general] = counts.get(general, 0) + (_HINT_WEIGHT if is_hint else 1)
                written, made = (*written, general), made + (plan.keywords[made : made + 1] == (token,))

    def draft(self, plan: Plan, words: Collection[int] | None, reply: Sequence[int]) -> list[int]:
        """What is likely to follow `reply`, using only `words`."""
        tokens, written, made, chance = list(reply), _START, 0, 1.0
        with self._lock:
            for place in range(len(reply) + _LONGEST_GUESS):
                if place == len(tokens):
                    token, share = self._likeliest(plan, written, made, words)
                    if token == self._end or (chance := chance * share) < _LEAST_CHANCE:
                        break
                    tokens.append(token)
                general = _SLOT if tokens[place] in self._slots else tokens[place]
                written, made = (*written, general), made + (plan.keywords[made : made + 1] == (tokens[place],))
        return tokens[len(reply) :]

    def _likeliest(
        self, plan: Plan, written: tuple[int, ...], made: int, words: Collection[int] | None
    ) -> tuple[int, float]:
        slot = next((token for token in plan.keywords[made : made + 1] if token in self._slots), None)
        votes: dict[int, float] = {}
        for context, trust in zip(_contexts(plan, written, made), _TRUST, strict=True):
            if counts := self._counts.get(context):
                weight = trust / (sum(counts.values()) + _DOUBT * len(counts))
                for general, count in counts.items():
                    token = slot if general == _SLOT else general
                    if token is not None and (token == slot or words is None or token in words):
                        votes[token] = votes.get(token, 0) + weight * count
        best = max(votes, key=votes.__getitem__, default=self._end)
        return best, votes[best] / sum(votes.values()) if votes else 0.0


def _contexts(plan: Plan, written: tuple[int, ...], made: int) -> tuple[Hashable, ...]:
    voice, manner, point = plan.voice, plan.manner, plan.points[made : made + 1]
    one, two, three = written[-1], written[-2:], written[-3:]
    place = (made, len(plan.points))
    return (
        (0, voice, manner, plan.points, written),
        (1, voice, manner, point, place, three),
        (2, voice, point, not made, two),
        (3, point, not made, three),
        (4, point, two),
        (5, point, one),
        (6, voice, manner, place, three),
        (7, voice, not point, not made, two),
        (8, not point, three),
        (9, voice, not point, one),
        (10, not point, one),
    )
