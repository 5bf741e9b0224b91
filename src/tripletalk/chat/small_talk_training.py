"""Training data for small talk, and the command that trains the shipped classifier.

python -m tripletalk.chat.small_talk_training DATA_FOLDER
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tripletalk.chat.small_talk_filter import is_safe
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.records import LANGUAGES, Language
from tripletalk.core.settings import Settings
from tripletalk.models import small_talk_head
from tripletalk.models.encoder import Encoder
from tripletalk.models.hardware import choose_hardware
from tripletalk.models.parts import Part, pack, shipped_path

Turn = dict[str, Any]

_CHITCHAT: dict[Language, list[str]] = {
    "en": ["chitchat-en/smalltalk", "chitchat-en/train"],
    "zh": ["chitchat-zh/smalltalk", "kdconv-film/train"],
}
_QUESTION_MARK = re.compile("[?？]")
_DIGIT = re.compile(r"\d")
_PUNCTUATION = re.compile(r"[.,!?。，！？]")
_FAREWELL = re.compile(r"\bday\b|bye|welcome|pleasure", re.IGNORECASE)
_SHORT = 80
_MOST_USES = 6


class Source(NamedTuple):
    """Messages with one label. Each is repeated, in varied spellings, `copies` times."""

    name: str
    is_small_talk: bool
    messages: list[str]
    copies: int = 1


def training_pairs(language: Language, data: Path | None = None) -> Iterator[tuple[str, str]]:
    """(message, reply): the pool's, then those of the data folder's chit-chat whose reply passes the filter."""
    for topic in pool_of(language).topics:
        for number, message in enumerate(topic.messages):
            yield message, topic.replies[number % len(topic.replies)]
            yield _casual(message), topic.replies[(number + 1) % len(topic.replies)]
    if data:
        yield from _chitchat_pairs(language, data)


def _chitchat_pairs(language: Language, data: Path) -> Iterator[tuple[str, str]]:
    """The pool's own messages keep the pool's replies, and no reply is so common that it drowns the others."""
    covered = set(map(_casual, pool_of(language).messages))
    uses: Counter[str] = Counter()
    for name in _CHITCHAT[language]:
        for first, second in _exchanges(_dialogues(data, name)):
            message, reply = first["content"], second["content"]
            if len(message) <= _SHORT and _casual(message) not in covered and is_safe(reply, language):
                uses[_casual(reply)] += 1
                if uses[_casual(reply)] <= _MOST_USES:
                    yield message, reply


def _dialogues(data: Path, name: str) -> list[list[Turn]]:
    plain = data / f"{name}.jsonl"
    content = plain.read_bytes() if plain.exists() else gzip.decompress(Path(f"{plain}.gz").read_bytes())
    return [json.loads(line)["messages"] for line in content.splitlines() if line]


def _exchanges(dialogues: list[list[Turn]]) -> list[tuple[Turn, Turn]]:
    return [exchange for dialogue in dialogues for exchange in pairwise(dialogue)]


def _casual(text: str) -> str:
    return " ".join(_PUNCTUATION.sub(" ", text.lower()).split()) or text


def _is_remark(turn: Turn) -> bool:
    text = turn["content"]
    return len(text) <= _SHORT and not (turn.get("facts") or _QUESTION_MARK.search(text) or _DIGIT.search(text))


def _fact_questions(dialogues: list[list[Turn]]) -> list[str]:
    return [
        message["content"]
        for message, reply in _exchanges(dialogues)
        if reply["facts"] and not message["facts"] and _QUESTION_MARK.search(message["content"])
    ]


def _corpus_sources(data: Path, shuffler: random.Random) -> list[Source]:
    """Labels come from a dialogue's shape: what facts answer is a request, and what closes a task is not."""
    tasks, films = _dialogues(data, "sgd-base/train"), _dialogues(data, "kdconv-film/train")
    chats = _dialogues(data, "chitchat-en/train")
    closings = [
        message["content"]
        for message, reply in _exchanges([dialogue[-2:] for dialogue in tasks])
        if message["role"] == "user"
        and _is_remark(message)
        and _is_remark(reply)
        and _FAREWELL.search(reply["content"])
    ]
    film_remarks = [turn["content"] for turn, reply in _exchanges(films) if _is_remark(turn) and not reply["facts"]]
    chat_remarks = [turn["content"] for dialogue in chats for turn in dialogue if _is_remark(turn)]
    world_questions = [dialogue[0]["content"] for dialogue in _dialogues(data, "simplequestions/train")]

    def some(messages: list[str], count: int) -> list[str]:
        distinct = sorted(set(messages))
        return shuffler.sample(distinct, min(count, len(distinct)))

    return [
        Source("task closings", True, some(closings, 600)),
        # Those that name nothing: a bare name may well be a question about it.
        Source("chit-chat remarks", True, some([text for text in chat_remarks if text[1:].islower()], 400)),
        Source("film remarks", True, some(film_remarks, 150)),
        Source("task openings", False, some([dialogue[0]["content"] for dialogue in tasks], 700)),
        Source("task questions", False, some(_fact_questions(tasks), 1000)),
        Source("film questions", False, some(_fact_questions(films), 600)),
        Source("world questions", False, some(world_questions, 700)),
    ]


def _pool_sources(language: Language) -> list[Source]:
    pool = pool_of(language)
    return [
        Source(f"pool small talk, {language}", True, pool.messages, copies=3),
        Source(f"pool requests, {language}", False, pool.requests, copies=6),
    ]


def _variants(message: str, source: Source, shuffler: random.Random) -> list[str]:
    """Small talk in front of a message changes nothing: "Thanks! And the price?" is still a request."""
    if source.copies == 1:
        return [shuffler.choice([message, _casual(message)])]
    pool = pool_of("zh" if source.name.endswith("zh") else "en")
    lead_ins = shuffler.sample([text for text in pool.messages if len(text.encode()) <= 12], source.copies // 3)
    return [message, _casual(message)] * (source.copies // 3) + [f"{lead_in}, {message}" for lead_in in lead_ins]


def train_shipped_head(data: Path) -> None:
    """Print the accuracy on a held-out tenth of each source, then train on everything and write the head."""
    shuffler = random.Random(0)
    sources = _corpus_sources(data, shuffler) + [source for language in LANGUAGES for source in _pool_sources(language)]
    rows = [
        (text, number, place % 10 == 0)
        for number, source in enumerate(sources)
        for place, message in enumerate(source.messages)
        for text in _variants(message, source, shuffler)
    ]
    texts, numbers, held = zip(*rows, strict=True)
    settings = Settings()
    encoder = Encoder(settings.encoder_model, choose_hardware(settings.device))
    vectors, origins, held_out = encoder.vectors(texts), torch.tensor(numbers), torch.tensor(held)
    labels = torch.tensor([source.is_small_talk for source in sources])[origins]

    trial = small_talk_head.fit_head(vectors[~held_out], labels[~held_out])
    right = ((small_talk_head.probability(trial, vectors) > 0.5) == labels).float()
    for number, source in enumerate(sources):
        scored = right[held_out & (origins == number)]
        print(f"{source.name:24} {scored.mean():.3f} of {len(scored)}")

    path = shipped_path(small_talk_head.PART)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(pack(Part(small_talk_head.fit_head(vectors, labels), {"encoder": encoder.name})))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the shipped small-talk classifier.")
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    train_shipped_head(parser.parse_args().data)
