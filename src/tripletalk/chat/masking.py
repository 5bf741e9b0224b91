"""Putting slots in place of names and values, so that the generator never sees one."""

import re
from collections.abc import Mapping, Sequence

from tripletalk.core.frames import SLOT, plain
from tripletalk.core.text import has_han

# The end of a message is what a reply answers, and every token of a prompt costs time.
_QUESTION_WORDS = 18
_QUESTION_CHARACTERS = 28


def mask(text: str, slots: Mapping[str, Sequence[str]]) -> str:
    """Replace each of a slot's spellings with the slot, the longest first and whatever its case."""
    by_spelling = {plain(spelling).strip().lower(): slot for slot, spellings in slots.items() for spelling in spellings}
    text = plain(text)
    present = sorted((spelling for spelling in by_spelling if spelling and spelling in text.lower()), key=len)
    if not present:
        return text
    pattern = rf"(?<![a-z\d])(?:{'|'.join(map(re.escape, reversed(present)))})(?![a-z\d]|[.:]\d)"
    return re.sub(pattern, lambda match: by_spelling.get(match[0].lower(), match[0]), text, flags=re.IGNORECASE)


def question_ending(question: str) -> str:
    """As much of a masked question as a prompt holds."""
    if not has_han(question):
        return " ".join(word[:24] for word in question.split()[-_QUESTION_WORDS:])
    return "".join(re.findall(f"{SLOT.pattern[1:-1]}|.", question)[-_QUESTION_CHARACTERS:])
