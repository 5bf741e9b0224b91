"""Frames: replies with slots where the entity's name and the values go."""

import re

ENTITY_SLOT = "<E>"
VALUE_SLOTS = ("<1>", "<2>", "<3>")
SLOTS = (ENTITY_SLOT, *VALUE_SLOTS)
SLOT = re.compile(f"({'|'.join(SLOTS)})")

# Raised whenever prompts change shape: an adapter is never used with prompts that it did not learn.
PROMPT_FORMAT = 1


def plain(text: str) -> str:
    """Outside text on one line, unable to spell a slot or a prompt's separator."""
    return " ".join(re.sub("[<>|]", " ", text).split())


def prompt_of(facts: str, question: str) -> str:
    return f"{facts} | {question}" if facts else question


def fill(frame: str, fillers: dict[str, str]) -> str:
    """One pass, so that a value which looks like a slot stays text."""
    return SLOT.sub(lambda slot: fillers[slot[0]], frame)
