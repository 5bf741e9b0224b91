"""The shipped knowledge-attention reader. Only the Chinese data has dialogues that cite descriptions."""

import csv
import random
from collections.abc import Callable
from pathlib import Path

from tripletalk.chat.scenes import Scenes
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import Language
from tripletalk.models.adapters import adapter_name, stamp
from tripletalk.models.generator import Generator
from tripletalk.models.knowledge_reader import tune_reader
from tripletalk.models.parts import Part, shipped_part
from tripletalk.models.tuning import FIRST_RATE
from tripletalk.workers.reading_course import MOST_TURNS, Turn, scenes_of, turns_of
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues


def described_turns(folder: Path, split: str, language: Language) -> list[Turn]:
    with (folder / "facts.csv").open(encoding="utf-8", newline="") as lines:
        described = {entity: value for entity, attribute, value in csv.reader(lines) if is_description(attribute)}
    return list(turns_of(read_dialogues(folder / f"{split}.jsonl.gz"), described, language))


def training_turns(data: Path, language: Language) -> list[Turn]:
    """All that quote a sentence, and others to fill up."""
    turns = described_turns(data / OLD_DOMAINS[language], "train", language)
    return sorted(random.Random(0).sample(turns, len(turns)), key=lambda turn: turn.quoted is None)[:MOST_TURNS]


def train_reader(
    generator: Generator, scenes: Scenes, language: Language, data: Path, on_step: Callable[[float, float], None]
) -> Part:
    start = shipped_part(adapter_name("small-talk", language)).tensors
    lessons = scenes_of(training_turns(data, language), scenes, generator)
    return Part(tune_reader(generator, start, lessons, FIRST_RATE, on_step), stamp(generator.name))
