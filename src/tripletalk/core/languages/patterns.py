"""The questions and statements that suit one attribute."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tripletalk.core.frames import Topic
from tripletalk.core.languages.profile import alternatives, profile_of, read_table
from tripletalk.core.languages.wordings import concepts_named, wordings
from tripletalk.core.records import Language

_FIELD = re.compile(r"\{(\w+)\}")


class Patterns(NamedTuple):
    """Still holding {e}, {es}, {v} and {w}. `say` fits the topic's kind, and its first is the template reply."""

    ask: tuple[str, ...]
    say: tuple[str, ...]


class Shape(NamedTuple):
    kinds: tuple[str, ...]
    match: re.Pattern[str]
    ask: tuple[str, ...]
    say: tuple[str, ...]
    deny: tuple[str, ...]


def read_shapes(table: dict[str, Any]) -> tuple[Shape, ...]:
    return tuple(
        Shape(
            tuple(entry["kind"].split()),
            re.compile(entry["match"]),
            *(alternatives(entry.get(key, "")) for key in ("ask", "say", "deny")),
        )
        for entry in table["shapes"]
    )


@cache
def _shapes(language: Language) -> tuple[Shape, ...]:
    return read_shapes(read_table(f"{language}_patterns"))


def substitute(pattern: str, **fields: str) -> str:
    """Fill the fields given and leave the others. Braces in the filling stay text."""
    return _FIELD.sub(lambda field: fields.get(field[1], field[0]), pattern)


def shaped_patterns(topic: Topic, language: Language, shapes: Sequence[Shape]) -> Patterns:
    """The patterns of the first shape that fits."""
    label = topic.label.replace("{", "(").replace("}", ")")
    for shape in shapes:
        if ("flag" if topic.is_flag else topic.kind) in shape.kinds and (match := shape.match.fullmatch(label)):
            fields = {"a": label, "many": profile_of(language).plural(label), **match.groupdict("")}
            groups = (shape.ask, shape.deny if topic.kind == "no" else shape.say)
            return Patterns(*(tuple(substitute(pattern, **fields) for pattern in group) for group in groups))
    return Patterns((), ())


@lru_cache(maxsize=8192)
def patterns_for(topic: Topic, language: Language) -> Patterns:
    """Those of the name's shape, and the wordings of the common attribute that it names."""
    ask, say = shaped_patterns(topic, language, _shapes(language))
    known = [wordings(language)[concept] for concept in concepts_named(topic.label)]
    # A unit in brackets belongs in the reply, and a name with two meanings must keep its own.
    if len(known) == 1 and not topic.is_flag and not topic.label.endswith((")", "）", "]")):
        say += known[0].say * 2  # they sound more natural, so they are drawn more often
    return Patterns(ask + tuple(question for wording in known for question in wording.ask), say)
