"""Guessing a reply from what the model chose among in earlier ones, so that one pass can check many tokens."""

import threading
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tripletalk.models.decoding import likings
from tripletalk.models.outline import Outline, Place

_MOST_CONTEXTS = 20_000
_LONGEST_GUESS = 32
# Each guessed token costs a twentieth of a pass, so guessing stops when the chance of reaching it falls to this.
_LEAST_CHANCE = 0.12
# Before anything is known, the chance that an expected token is close.
_FIRST_BELIEF = 0.6
# A context counts as much as all broader ones once it has been met this often.
_DOUBT = 1.0
# When no token that it knows seems close, this much of the doubt goes to one that it does not know.
_UNKNOWN = 0.1
_SLOT = -1


class Plan(NamedTuple):
    """`points` name those of the outline. `manner` is whatever else sways the wording."""

    outline: Outline
    points: tuple[Hashable, ...]
    manner: Hashable = None


@dataclass(slots=True)
class _Record:
    """How often each token was expected, close when expected, and close all the same."""

    visits: int = 0
    expected: dict[int, int] = field(default_factory=dict)
    close: dict[int, int] = field(default_factory=dict)
    strays: dict[int, int] = field(default_factory=dict)


class Drafter:
    """Counts which tokens were close to the best in each context. Thread-safe.

    That does not depend on the voice, so every reply teaches it about all voices.
    """

    def __init__(self, slots: Collection[int], end: int) -> None:
        self._slots, self._end = slots, end
        self._records: dict[Hashable, _Record] = {}
        self._lock = threading.Lock()

    def learn(self, plan: Plan, reply: Sequence[int], options: Sequence[Sequence[int]]) -> None:
        """`options` are the close tokens at each place of the reply, and at its end."""
        with self._lock:
            if len(self._records) > _MOST_CONTEXTS:
                self._records = {}
            for length, close in enumerate(options):
                place = plan.outline.place(reply[:length])
                for context in _contexts(plan, place, reply[:length]):
                    record = self._records.get(context) or self._records.setdefault(context, _Record())
                    record.visits += 1
                    for token in place.expected:
                        self._count(record.expected, token)
                    for token in close:
                        self._count(record.close if token in place.expected else record.strays, token)

    def draft(self, plan: Plan, voice: int, reply: Sequence[int]) -> list[int]:
        """What is likely to follow `reply`."""
        tokens, chance = list(reply), 1.0
        with self._lock:
            while len(tokens) < len(reply) + _LONGEST_GUESS:
                place = plan.outline.place(tokens)
                beliefs, liking = self._beliefs(plan, place, tokens), likings(voice, place.expected)
                # A token is taken if it is close, and none that the voice likes more is.
                shares, left = {}, 1.0
                for token in sorted(beliefs, key=lambda token: (liking(token), beliefs[token]), reverse=True):
                    shares[token], left = left * beliefs[token], left * (1 - beliefs[token])
                best = max(shares, key=shares.__getitem__, default=self._end)
                if (
                    best == self._end
                    or (chance := chance * shares[best] / (1 - left + left * _UNKNOWN)) < _LEAST_CHANCE
                ):
                    break
                tokens.append(best)
        return tokens[len(reply) :]

    def _beliefs(self, plan: Plan, place: Place, reply: Sequence[int]) -> dict[int, float]:
        """The chance that each token is close."""
        records = list(filter(None, map(self._records.get, _contexts(plan, place, reply))))
        beliefs = {}
        for token in place.expected:
            key = self._key(token)
            beliefs[token] = _refined(_FIRST_BELIEF, ((r.close.get(key, 0), r.expected.get(key, 0)) for r in records))
        bans, words = plan.outline.bans(place), plan.outline.words
        for key in {key for record in records for key in record.strays}:
            for token in self._slots if key == _SLOT else (key,):
                if token not in beliefs and token not in bans and (words is None or token in words):
                    beliefs[token] = _refined(0.0, ((r.strays.get(key, 0), r.visits) for r in records))
        return beliefs

    def _key(self, token: int) -> int:
        """An attribute is worded alike whichever slot it has."""
        return _SLOT if token in self._slots else token

    def _count(self, counts: dict[int, int], token: int) -> None:
        key = self._key(token)
        counts[key] = counts.get(key, 0) + 1


def _refined(belief: float, counts: Iterable[tuple[int, int]]) -> float:
    """By how often a token was close and how often it could have been, in ever narrower contexts."""
    for close, chances in counts:
        belief = (close + _DOUBT * belief) / (chances + _DOUBT)
    return belief


def _contexts(plan: Plan, place: Place, reply: Sequence[int]) -> tuple[Hashable, ...]:
    """From the broadest to the narrowest."""
    point, clause, manner = plan.points[place.point : place.point + 1], place.clause, plan.manner
    stage = not place.made, place.made == len(plan.points), place.has_strayed
    return (
        (0, stage, clause[-1:]),
        (1, stage, clause[-3:], manner),
        (2, point, not place.made, clause[-1:]),
        (3, point, stage, clause),
        (4, point, stage, clause, manner),
        (5, plan.points, tuple(reply), manner),
    )
