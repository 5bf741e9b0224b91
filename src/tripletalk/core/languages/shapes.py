"""Reading pattern files: the package's, and a user's own."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from tripletalk.core.languages.profile import alternatives

FIELD = re.compile(r"\{(\w+)\}")

_FIELDS = frozenset(("a", "many", "v", "e", "es", "w"))

Alternatives = Annotated[
    tuple[str, ...], BeforeValidator(lambda text: alternatives(text) if isinstance(text, str) else text)
]
Kinds = Annotated[tuple[Literal["value", "list", "flag"], ...], BeforeValidator(lambda text: str(text).split())]


class Shape(BaseModel):
    """Patterns for the attributes of some kinds whose name matches. en_patterns.toml describes the format."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    match: re.Pattern[str]
    kind: Kinds = ("value", "list")
    ask: Alternatives = ()
    say: Alternatives = ()
    deny: Alternatives = ()

    @model_validator(mode="after")
    def _can_be_filled(self) -> Self:
        for pattern in (*self.ask, *self.say, *self.deny):
            if unknown := set(FIELD.findall(pattern)) - _FIELDS - set(self.match.groupindex):
                raise ValueError(f"{pattern!r} has the unknown field {{{min(unknown)}}}")
        is_flag = "flag" in self.kind
        for pattern in (*self.say, *self.deny):
            if pattern.count("{v}") != (not is_flag):
                raise ValueError(f"{pattern!r} must {'not hold {v}' if is_flag else 'hold {v} once'}")
        return self


class ShapeFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    shapes: tuple[Shape, ...]


def read_own_shapes(path: Path) -> tuple[Shape, ...]:
    """Raises ValueError, with the place and the cause."""
    try:
        return ShapeFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"))).shapes
    except OSError as error:
        raise ValueError(f"the file cannot be read: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"][:3])
        raise ValueError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
