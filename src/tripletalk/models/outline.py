"""Following a reply through the points that it has to make, to know what may come next."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False, slots=True)
class Node:
    """How many sayings come this far, and how many of them end here."""

    following: dict[int, "Node"] = field(default_factory=dict)
    sayings: int = 0
    ending: int = 0


class Paths:
    """The known ways to make one point, as a tree of tokens. The point is made once `keyword` is written."""

    def __init__(self, sayings: Iterable[tuple[Sequence[int], int]], keyword: int) -> None:
        """Each saying comes with how often it is used."""
        self.root, self.keyword = Node(), keyword
        self.tokens: set[int] = set()
        # Where a reply that has strayed can join again, by the token that it has just written.
        self.entries: dict[int, list[Node]] = {}
        for saying, count in sayings:
            node = self.root
            node.sayings += count
            for place, token in enumerate(saying):
                if token not in node.following:
                    node.following[token] = Node()
                    if keyword not in saying[:place]:
                        self.entries.setdefault(token, []).append(node.following[token])
                node = node.following[token]
                node.sayings += count
            node.ending += count
            self.tokens.update(saying)


class Place(NamedTuple):
    """After `made` keywords and then `clause`. `point` is the one in hand, whose words may go on past its keyword.

    `expected` gives each token that goes on along a path its share of the sayings.
    """

    made: int
    point: int
    clause: tuple[int, ...]
    has_strayed: bool
    nodes: list[tuple[int, Node]]
    expected: dict[int, float]


class Outline:
    """One reply's. The last of `points` closes it.

    Each of `marks` can be written only as the next keyword, and `end` only after them all.
    """

    def __init__(self, points: Sequence[Paths], end: int, marks: Collection[int] = ()) -> None:
        self._points, self._end, self._marks = points, end, marks
        self.words: frozenset[int] | None = None
        self._own_words: list[frozenset[int]] = []
        self._places: dict[tuple[int, ...], Place] = {(): self._place(0, 0, (), False, [(0, points[0].root)])}
        self._bans: dict[tuple[int, int], dict[int, float]] = {}

    def limit(self, common: frozenset[int], own: Sequence[frozenset[int]]) -> None:
        """Allow only the paths, the `common` tokens, and each point's `own` while it is in hand."""
        self.words = common.union(*own, *(paths.tokens for paths in self._points))
        self._own_words = [words - common for words in own]

    def place(self, reply: Sequence[int]) -> Place:
        key = tuple(reply)
        if key not in self._places:
            self._places[key] = self._after(self.place(key[:-1]), key[-1])
        return self._places[key]

    def bans(self, place: Place) -> Mapping[int, float]:
        """As penalties. They do not hold for what is expected."""
        key, own = (place.point, place.made), self._own_words
        if key not in self._bans:
            due = [paths.keyword for paths in self._points[place.made : -1] if paths.keyword in self._marks]
            foreign = frozenset().union(*own) - own[min(place.point, len(own) - 1)] if own else ()
            banned = {*self._marks, *foreign, *([self._end] if due else [])}.difference(due[:1])
            self._bans[key] = dict.fromkeys(banned, math.inf)
        return self._bans[key]

    def _after(self, place: Place, token: int) -> Place:
        made, point, clause, points = place.made, place.point, (*place.clause, token), self._points
        nodes = [(index, node.following[token]) for index, node in place.nodes if token in node.following]
        has_strayed = place.has_strayed or not nodes
        if not nodes and self._is_reworded(place) and token in points[made + 1].root.following:
            made, clause, has_strayed = made + 1, (token,), False
            nodes = [(made, points[made].root.following[token])]
        elif token in self._marks:
            made = next((index for index in range(made, len(points)) if points[index].keyword == token), made)
        nodes = nodes or [(made, node) for node in points[made].entries.get(token, ())]
        if token == points[made].keyword and made < len(points) - 1:
            made, point, clause, has_strayed = made + 1, made, (), False
        elif any(index >= made for index, _ in nodes):
            point = made
        if point < made and not nodes:
            nodes = [(made, points[made].root)]
        return self._place(made, point, clause, has_strayed, nodes)

    def _is_reworded(self, place: Place) -> bool:
        """A point without a mark can be made without its keyword: "outdoor seating" for "seating outdoors"."""
        own = self._own_words[place.made : place.made + 1]
        return bool(own and own[0].intersection(place.clause)) and self._points[place.made].keyword not in self._marks

    def _place(
        self, made: int, point: int, clause: tuple[int, ...], has_strayed: bool, nodes: list[tuple[int, Node]]
    ) -> Place:
        total = sum(node.sayings for _, node in nodes)
        shares = {(index, node): node.sayings / total for index, node in nodes if node.sayings}
        for index, node in nodes:
            if node.ending and index + 1 < len(self._points):
                root = index + 1, self._points[index + 1].root
                shares[root] = shares.get(root, 0) + node.ending / total
        expected: dict[int, float] = {}
        for (_, node), share in shares.items():
            for token, following in node.following.items():
                expected[token] = expected.get(token, 0) + share * following.sayings / node.sayings
        return Place(made, point, clause, has_strayed, list(shares), expected)
