"""What a stored value looks like."""

import re
from collections.abc import Sequence

from tripletalk.core.frames import Kind
from tripletalk.core.text import has_han

_TRUTHS = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
_SIGNS = tuple(
    map(
        re.compile,
        (
            r"\d",
            r"^[\d.,]+$",
            r"[$€£¥元]",
            r"\b(1\d|20)\d\d(?!\d)",
            r"\d:\d\d|\d ?[ap]m\b",
            r"\d{3}[- ]\d{4}",
            r"://|@",
        ),
    )
)
LOOKS = len(_SIGNS) + 2


def is_prose(value: str) -> bool:
    """Whether the value is a text to quote from, rather than a name or an amount."""
    if has_han(value):
        return len(value) >= 40 or (len(value) >= 12 and value.endswith("。"))
    spaces = value.count(" ")
    return spaces >= 15 or (spaces >= 2 and value.endswith("."))


def truth_of(value: str) -> bool | None:
    """The meaning of a yes/no value, and None for any other."""
    return _TRUTHS.get(value.strip().lower())


def kind_of(values: Sequence[str]) -> Kind:
    if len(values) > 1:
        return "list"
    truth = truth_of(values[0])
    return "value" if truth is None else "yes" if truth else "no"


def looks_of(value: str) -> list[bool]:
    """Coarse signs of what a value is: a flag, a sum of money, a year, a time and so on."""
    return [truth_of(value) is not None, is_prose(value), *(bool(sign.search(value[:80])) for sign in _SIGNS)]


def unit_signs(text: str) -> tuple[int, ...]:
    """Which of money, a year, a time and a phone number the text shows."""
    return tuple(index for index, sign in enumerate(_SIGNS[2:-1]) if sign.search(text))
