"""Reading public dialogue sets in the format of `POST /v1/dialogues`."""

import gzip
import json
from pathlib import Path
from typing import Any

from tripletalk.core.records import Fact, Language, Message

OLD_DOMAINS: dict[Language, str] = {"en": "sgd-base", "zh": "kdconv-film"}


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_dialogues(path: Path) -> list[list[Message]]:
    return [
        [
            Message(message["role"], message["content"], tuple(Fact(**fact) for fact in message.get("facts", ())))
            for message in row["messages"]
        ]
        for row in read_rows(path)
    ]
