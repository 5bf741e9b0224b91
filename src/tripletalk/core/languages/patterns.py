"""The questions and statements that suit one attribute."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tripletalk.core.frames import Topic
from tripletalk.core.languages.profile import language_of, profile_of, read_table
from tripletalk.core.languages.shapes import FIELD, Shape, ShapeFile, read_own_shapes
from tripletalk.core.languages.wordings import concepts_named, wordings
from tripletalk.core.records import Language

# Like the package's patterns, a user's hold for the whole process.
own_shapes: list[Shape] = []


class Patterns(NamedTuple):
    """Still holding {e}, {es}, {v} and {w}. `say` fits the topic's kind, and its first is the template reply."""

    ask: tuple[str, ...]
    say: tuple[str, ...]


def use_own_patterns(path: Path | None) -> None:
    own_shapes[:] = read_own_shapes(path) if path else ()
    patterns_for.cache_clear()


def substitute(pattern: str, **fields: str) -> str:
    """Fill the fields given and leave the others. Braces in the filling stay text."""
    return FIELD.sub(lambda field: fields.get(field[1], field[0]), pattern)


@lru_cache(maxsize=8192)
def patterns_for(topic: Topic, language: Language) -> Patterns:
    """Those of the name's shape, the wordings of the common attribute that it names, and the user's own."""
    ask, say = next(_fitting(topic, language, _shapes(language)), Patterns((), ()))
    known = [wordings(language)[concept] for concept in concepts_named(topic.label)]
    # A unit in brackets belongs in the reply, and a name with two meanings must keep its own.
    if len(known) == 1 and not topic.is_flag and not topic.label.endswith((")", "）", "]")):
        say += known[0].say * 2  # they sound more natural, so they are drawn more often
    for own in _fitting(topic, language, own_shapes):
        own_ask, own_say = (tuple(text for text in texts if language_of(text) == language) for texts in own)
        ask, say = ask + own_ask * 4, say + own_say * len(say)
    return Patterns(ask + tuple(question for wording in known for question in wording.ask), say)


@cache
def _shapes(language: Language) -> tuple[Shape, ...]:
    return ShapeFile.model_validate(read_table(f"{language}_patterns")).shapes


def _fitting(topic: Topic, language: Language, shapes: Sequence[Shape]) -> Iterator[Patterns]:
    label = topic.label.replace("{", "(").replace("}", ")")
    for shape in shapes:
        if ("flag" if topic.is_flag else topic.kind) in shape.kind and (match := shape.match.fullmatch(label)):
            fields = {"a": label, "many": profile_of(language).plural(label), **match.groupdict("")}
            groups = (shape.ask, shape.deny if topic.kind == "no" else shape.say)
            yield Patterns(*(tuple(substitute(pattern, **fields) for pattern in group) for group in groups))
