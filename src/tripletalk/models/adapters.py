"""Naming the generator's adapters, and keeping each to the base that it was trained on."""

from collections.abc import Mapping
from typing import Any, Literal

from tripletalk.core.frames import PROMPT_FORMAT
from tripletalk.core.records import Language
from tripletalk.models.parts import Part, find_shipped

Purpose = Literal["knowledge", "small-talk", "reply-memory", "reader"]


def adapter_name(purpose: Purpose, language: Language) -> str:
    return f"{purpose}-{language}"


def stamp(base: str) -> dict[str, Any]:
    return {"base": base, "format": PROMPT_FORMAT}


def fits(part: Part | None, base: str) -> bool:
    """Shapes are no guide: GPT-2's adapters would load onto DialoGPT and write nonsense."""
    return part is not None and stamp(base).items() <= part.about.items()


def find_adapter(own: Mapping[str, Part], purpose: Purpose, language: Language, base: str) -> Part | None:
    """A version's own if it was trained on this base, else the shipped one if that was."""
    name = adapter_name(purpose, language)
    if fits(own.get(name), base):
        return own[name]
    return shipped if fits(shipped := find_shipped(name), base) else None
