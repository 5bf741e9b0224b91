"""Real questions for the selector, from the old domains and SimpleQuestions."""

import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from tripletalk.chat.asking import asking_part, is_request
from tripletalk.chat.cards import Option
from tripletalk.chat.masking import mask
from tripletalk.core.frames import ENTITY_SLOT, plain
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.names import short_name
from tripletalk.core.records import Language, Message
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues, read_rows


class HumanQuestion(NamedTuple):
    """`unmasked` is the asking part with its name, if it has one. `others` are the entity's other options."""

    language: Language
    masked: str
    unmasked: str
    asked: tuple[Option, ...]
    others: tuple[Option, ...]


def dialogue_questions(data: Path, language: Language) -> Iterator[HumanQuestion]:
    """Requests about an entity that is already under discussion, and those that no single fact answers."""
    profile, dialogues = profile_of(language), read_dialogues(data / OLD_DOMAINS[language] / "train.jsonl.gz")
    options: dict[str, Option] = {}
    owned: dict[str, dict[Option, None]] = {}
    for fact in (fact for dialogue in dialogues for message in dialogue for fact in message.facts):
        if not is_description(fact.attribute):
            owned.setdefault(fact.entity, {})[
                options.setdefault(fact.attribute, Option(fact.attribute, fact.value))
            ] = None
    for dialogue in dialogues:
        entity = ""
        for question, reply in itertools.pairwise(dialogue):
            subjects = {fact.entity for fact in reply.facts}
            name = short_name(next(iter(subjects), entity))
            masked = asking_part(mask(question.content, {ENTITY_SLOT: [name]}), profile)
            asked = tuple(dict.fromkeys(options[f.attribute] for f in reply.facts if f.attribute in options))
            # An offer names its entity, and a booking's date is not what the user asked about.
            answers = (
                len(subjects) == 1 and is_request(masked, profile) and 0 < len(asked) < (3 if profile.space else 2)
            )
            if profile.space:
                answers = answers and subjects == {entity} and name not in reply.content
                answers = answers and not any(option.attribute.startswith("appointment") for option in asked)
            unmasked = masked.replace(ENTITY_SLOT, name) if ENTITY_SLOT in masked else ""
            if answers:
                yield HumanQuestion(language, masked, unmasked, asked, tuple(owned[next(iter(subjects))]))
            elif profile.space and entity and not subjects and question.role == "user":
                yield HumanQuestion(language, masked, unmasked, (), tuple(owned.get(entity, ())))
            elif not profile.space and is_request(masked, profile) and not unmasked and not _has_name(masked, dialogue):
                yield HumanQuestion(language, masked, "", (), ())
            entity = next(iter(subjects), entity)


def _has_name(text: str, dialogue: list[Message]) -> bool:
    names = {short_name(name) for message in dialogue for fact in message.facts for name in (fact.entity, fact.value)}
    return bool(re.search(r"[《【·A-Za-z]", text)) or any(name in text for name in names)


def simple_questions(data: Path) -> Iterator[HumanQuestion]:
    """Each entity has one fact, so its other options are drawn from other questions."""
    rows, chance = read_rows(data / "simplequestions" / "train.jsonl.gz"), random.Random(0)
    samples = {fact["attribute"]: fact["value"] for row in rows for fact in row["facts"]}
    options = [
        Option(row["facts"][0]["attribute"], samples[row["facts"][0]["attribute"]], row["reverse"]) for row in rows
    ]
    for row, option in zip(rows, options, strict=True):
        text, name = plain(row["messages"][0]["content"]), row["facts"][0]["value" if option.reverse else "entity"]
        found = fuzz.partial_ratio_alignment(name.lower(), text.lower(), score_cutoff=75)
        if found:
            before, after = re.sub(r"\w+$", "", text[: found.dest_start]), re.sub(r"^\w+", "", text[found.dest_end :])
            masked = re.sub(
                r" ?\(.*?\)",
                "",
                f"{before.rstrip()} {ENTITY_SLOT}{after if after[:1] in ' ?,.' + chr(39) else ' ' + after}",
            )
            mirror = [option._replace(reverse=not option.reverse)] if chance.random() < 0.3 else []
            yield HumanQuestion("en", masked, text, (option,), (*chance.sample(options, chance.randint(0, 3)), *mirror))
