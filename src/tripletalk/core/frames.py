"""Frames: replies with slots where the entity's name and the values go."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tripletalk.core.text import has_han

ENTITY_SLOT = "<E>"
VALUE_SLOTS = ("<1>", "<2>", "<3>")
SLOTS = (ENTITY_SLOT, *VALUE_SLOTS)
SLOT = re.compile(f"({'|'.join(SLOTS)})")

# Raised when prompts change so much that earlier adapters cannot read them. Those are then never used.
PROMPT_FORMAT = 1

Kind = Literal["value", "list", "yes", "no"]


class Topic(NamedTuple):
    """One attribute as the generator sees it. The nth topic of a frame owns the nth slot; a flag leaves it unused."""

    label: str
    kind: Kind

    @property
    def is_flag(self) -> bool:
        return self.kind in ("yes", "no")


def plain(text: str) -> str:
    """Outside text that cannot spell a slot or a prompt's separator."""
    return re.sub(r"[<>|\s]+", " ", text)


def describe(topics: Sequence[Topic]) -> str:
    """The facts as a prompt gives them: "price <1>; cordless: yes; colour: all <3>"."""
    marks = {"value": " {}", "list": ": all {}", "yes": ": yes", "no": ": no"}
    return "; ".join(
        topic.label + marks[topic.kind].format(slot) for topic, slot in zip(topics, VALUE_SLOTS, strict=False)
    )


def topics_of(description: str) -> tuple[Topic, ...]:
    """The reverse of `describe`."""
    found = re.findall(r"(.+?)(?:(?:: (all))? <\d>|: (yes|no))(?:; |$)", description)
    return tuple(Topic(label, flag or ("list" if many else "value")) for label, many, flag in found)


def prompt_of(facts: str, question: str) -> str:
    """GPT-2 cannot copy its very first token, so a name must not stand there. BERT has an opening token of its own."""
    return f"{'' if has_han(facts) else '; '}{facts} | {question}"


def fill(frame: str, fillers: dict[str, str]) -> str:
    """One pass, so that a value which looks like a slot stays text. A value's own full stop is not doubled."""

    def filling(match: re.Match[str]) -> str:
        text = fillers[match[1]]
        if not match[2]:
            return text.removesuffix("。") if match.end() < len(frame) else text
        return text if text.endswith(tuple(".。!！?？")) else text + match[2]

    return re.sub(SLOT.pattern + "([.。]?)", filling, frame)
