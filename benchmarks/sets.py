"""Reading the public data sets."""

import csv
import gzip

from tripletalk.core.records import Fact
from tripletalk.workers.shipping.corpora import read_dialogues
from tripletalk.workers.strategies.supported import dialogue_examples


def read_facts(folder):
    path = next(folder.glob("facts.csv*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as lines:
        return [Fact(*row) for row in list(csv.reader(lines))[1:]]


def read_passages(folder):
    return [line for line in gzip.decompress((folder / "passages.txt.gz").read_bytes()).decode().split("\n") if line]


def human_examples(folder, split, language):
    """Replies cut to their supported clauses, by the rule that updates use."""
    dialogues = read_dialogues(folder / f"{split}.jsonl.gz")
    return [e for dialogue in dialogues for e in dialogue_examples(dialogue, "human") if e.language == language]
