"""Finding stored names and values in a message, as they are spelled."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from tripletalk.chat.asking import asking_spans
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.rarity import surprise
from tripletalk.chat.terms import terms_of
from tripletalk.core.frames import ENTITY_SLOT, plain
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import LONGEST_KEY, is_alias, short_name
from tripletalk.core.records import Entity
from tripletalk.core.text import Word, fold, has_han, words_of
from tripletalk.core.values import truth_of
from tripletalk.store.protocols import Name

# A phrase at least this surprising is a name wherever it stands.
STRONG = 6.0

_LONGEST_NAME_WORDS = 32
_MARKED = 2.6
_GOES_ON = re.compile(r"[A-Za-z\d]|[-.:/]\d")
_BEFORE_NUMBER, _BEFORE_WORD = re.compile(r"[A-Za-z\d]$|\d[-.:/]$"), re.compile(r"\d$")
_QUOTES = ("《》", "“”", '""', "「」", "【】", "``", "‘’")


class Span(NamedTuple):
    key: str
    words: Sequence[Word]

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end


@dataclass(frozen=True)
class Mention:
    """A stretch of text that names `entities`, or is the value in `uses`: (value key, attribute) pairs.

    It is not `exact` if the reader might mean something else by it, and the reply must then say what was meant.
    """

    start: int
    end: int
    strength: float
    entities: tuple[Entity, ...] = ()
    uses: tuple[tuple[str, str], ...] = ()
    exact: bool = True

    @property
    def is_strong(self) -> bool:
        return self.strength >= STRONG

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def spans_of(text: str, most_words: int) -> list[Span]:
    """Every run of up to `most_words` that could be a name."""
    words = words_of(text)
    return [Span(key, words[first:end]) for key, first, end in _runs(text, words, most_words)]


def _runs(text: str, words: Sequence[Word], most: int) -> list[tuple[str, int, int]]:
    """Keys, with the words that they begin and end at. No code is cut in two: "VX-20" is not in "VX-20B"."""
    joined, edges = "".join(word.text for word in words), [0, *accumulate(len(word.text) for word in words)]
    ends = [index for index, w in enumerate(words, 1) if has_han(w.text) or not _GOES_ON.match(text, w.end)]
    firsts = [
        index
        for index, (word, start, _) in enumerate(words)
        if has_han(word)
        or not (_BEFORE_NUMBER if word.isdigit() else _BEFORE_WORD).search(text[max(0, start - 2) : start])
    ]
    return [
        (joined[edges[first] : edges[end]][:LONGEST_KEY], first, end)
        for first in firsts
        for end in ends[bisect(ends, first) : bisect(ends, first + most)]
    ]


def find_mentions(text: str, catalogue: Catalogue, values: bool = False) -> list[Mention]:
    """In order, and none inside a longer one. With `values`, stored values are found too."""
    words = words_of(text)
    runs = _runs(text, words, _LONGEST_NAME_WORDS)
    symbols = {
        match[0]: match for match in re.finditer(r"(?:(?<=[\s`《“\"])|^)[^\w\s`《“\"]{1,3}(?=[\s`》”\"]|$)", text)
    }
    keys = {run[0] for run in runs}
    names: dict[str, list[Name]] = {}
    for name in catalogue.knowledge.names(keys | symbols.keys()):
        names.setdefault(name.key, []).append(name)
    uses: dict[str, list[tuple[str, str]]] = {}
    for key, attribute in catalogue.knowledge.attributes_of_values(keys) if values else ():
        if truth_of(key) is None and not is_alias(attribute) and not is_description(attribute):
            uses.setdefault(key, []).append((key, attribute))
    found = [
        _mention(text, Span(key, words[first:end]), names.get(key, []), uses.get(key, []))
        for key, first, end in runs
        if key in names or key in uses
    ]
    for key, match in symbols.items():
        if key in names:
            found.append(Mention(*match.span(), _marking(text, *match.span()) * 3, tuple(n.entity for n in names[key])))
    mentions = longest_only(mention for mention in found if mention.entities or mention.uses)
    return [kept for mention in mentions if (kept := _unless_part_of_another_name(text, mention, mentions, catalogue))]


def longest_only(mentions: Iterable[Mention]) -> list[Mention]:
    """Drop those inside a longer one. Of two that cross, the weaker goes."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (not m.is_strong, m.start - m.end, -m.strength)):
        if not any(mention.overlaps(other) for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def masked(text: str, mentions: Sequence[Mention]) -> str:
    pieces, position = [], 0
    for mention in mentions:
        pieces.append(plain(text[position : mention.start]))
        position = mention.end
    return ENTITY_SLOT.join([*pieces, plain(text[position:])]).strip()


def asking_spans_around(text: str, mentions: Sequence[Mention], profile: Profile) -> list[tuple[int, int]]:
    """A name's own full stops and question words say nothing about the message."""
    for mention in (mention for mention in mentions if mention.is_strong):
        text = text[: mention.start] + "x" * (mention.end - mention.start) + text[mention.end :]
    return asking_spans(text, profile)


def asked_about(text: str, mentions: Sequence[Mention], profile: Profile) -> list[Mention]:
    spans = asking_spans_around(text, mentions, profile)
    return [mention for mention in mentions if any(start <= mention.start < end for start, end in spans)]


def strength_of(text: str, span: Span) -> float:
    return surprise([word.text for word in span.words]) + _marking(text, span.start, span.end)


def is_asking(text: str, catalogue: Catalogue) -> bool:
    """Whether every word is one that questions are made of."""
    terms = terms_of(text)
    # Most Chinese characters turn up in some question, so a word of two is judged whole.
    wanted = {term for term in terms if not has_han(term) or len(term) == (2 if len(text) == 2 else 1)}
    return wanted <= catalogue.asking_terms


def _mention(text: str, span: Span, names: list[Name], uses: list[tuple[str, str]]) -> Mention:
    """A name written letter for letter beats one that only shares its key: `clang++` is not `clang`."""
    numbers = [word.text for word in span.words if word.text.isdigit()]
    start, end = span.start, span.end
    fits: dict[Name, tuple[int, int]] = {}
    for name in names:
        for spelling in (name.text, short_name(name.text)):
            own = words_of(spelling)
            if numbers != [word.text for word in own if word.text.isdigit()] or not own:
                continue
            first = span.start - own[0].start
            written = text[max(0, first) : first + len(spelling)]
            if fold(written) == fold(spelling):
                fits[name] = max(fits.get(name, (0, 0)), (len(spelling), int(written == spelling)))
                start, end = min(start, first), max(end, first + len(spelling))
            elif not ({word.text for word in span.words} - {word.text for word in own}) & _glue():
                fits.setdefault(name, (0, 0))
    if re.match(r"[+#]", text[end : end + 1]):
        return Mention(start, end, 0)
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    # An entity's own name beats another's alias.
    own_names = [name for name in best if name.text == name.entity.name]
    entities = tuple(dict.fromkeys(name.entity for name in own_names or best))
    # Nobody types the symbols of "g++" by chance.
    strength = strength_of(text, span) + _MARKED * bool(re.search(r"[+#]", text[start:end]))
    return Mention(start, end, strength, entities, tuple(uses), exact=strength >= STRONG)


@cache
def _glue() -> frozenset[str]:
    """Other spacing is forgiven, unless it makes such words of a name: "is a bella" is not Isabella."""
    return frozenset(word for word in profile_of("en").function_words if len(word) > 1)


def _marking(text: str, start: int, end: int) -> float:
    """Quotation marks, "the ... command" or a capital in the middle of a sentence say that a name is meant."""
    before = text[:start].rstrip()
    if any(before.endswith(pair[0]) and text[end:].lstrip().startswith(pair[1]) for pair in _QUOTES):
        return _MARKED * 2
    kinds = "|".join(profile_of("en").choices("kinds"))
    if before.lower().endswith("the") and re.match(rf" (?:{kinds})\b(?<!one)", text[end:]):
        return _MARKED * 1.5
    if re.match("[这那][部个首张家位本款]", text[end:]):
        return _MARKED
    mid_sentence = bool(before) and before[-1] not in ".!?\n" and not text.isupper() and not text.istitle()
    capitals = sum(word[0].isupper() and word != "I" for word in text[start:end].split()[not mid_sentence :])
    return _MARKED if capitals else 0.0


def _unless_part_of_another_name(
    text: str, mention: Mention, others: list[Mention], catalogue: Catalogue
) -> Mention | None:
    """ "Kettle 2" and "Kettle Pro" are not the Kettle, and "West Virginia" is not Virginia."""

    def extends(match: re.Match[str] | None) -> bool:
        if not match or any(other.start <= match.start(1) < other.end for other in others):
            return False
        word = match[1]
        capital = word[0].isupper() and not text.istitle() and not text.isupper() and not is_asking(word, catalogue)
        return capital or word.isdigit() or bool(profile_of("en").finder("variants").fullmatch(word))

    if not mention.entities or has_han(text[mention.end - 1]):
        return mention
    if extends(
        re.compile(
            r"[ -]([A-Za-z]+|\d+)\b(?![.:,]\d| ?(?:%|[a-z]))"
            if text[mention.end + 1 : mention.end + 2].isdigit()
            else r"[ -]([A-Za-z]+)",
            re.ASCII,
        ).match(text, mention.end)
    ):
        return None
    before = re.compile(r"(?<=[a-z] )([A-Z][a-z]+) $").search(text, max(0, mention.start - 40), mention.start)
    if extends(before):
        return None if text[mention.start : mention.end].isalpha() else replace(mention, exact=False)
    return mention
