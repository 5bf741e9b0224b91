"""The memory of replies, with and without, on English chit-chat: `python benchmarks/reply_memory.py DATA`.

Every row trains a new adapter for the same epochs on the same pairs, and decodes greedily with no filter.
"""

import argparse
import random
import statistics
import time
from itertools import pairwise
from pathlib import Path

import torch
from metrics import bleu, distinct, entropy, table, words
from torch.nn import functional

from tripletalk.chat.runtime import Bases
from tripletalk.core.frames import plain
from tripletalk.core.settings import Settings
from tripletalk.models.generator import Exchange
from tripletalk.models.reply_memory import MemoryShape, has_memory, prefixes, tune_with_memory
from tripletalk.models.speaker import Request, Speaker, prefixed
from tripletalk.models.tuning import FIRST_RATE, tune
from tripletalk.workers.shipping.corpora import read_dialogues

TRAINED, SCORED, EPOCHS, LONGEST = 1500, 300, 2, 70
SHAPES = {
    "No memory": None,
    "K = 32": MemoryShape(32),
    "K = 8": MemoryShape(8),
    "K = 128": MemoryShape(128),
    "K = 32, hard k-means": MemoryShape(32, 0, hard=True),
    "K = 32, no orthogonality loss": MemoryShape(32, 0),
}
COLUMNS = {
    "perplexity": ("Perplexity", ".1f"),
    **{f"bleu{order}": (f"BLEU-{order}", ".2f") for order in (1, 2, 3, 4)},
    **{f"distinct{length}": (f"Distinct-{length}", ".3f") for length in (1, 2)},
    "entropy": ("Entropy", ".2f"),
    "length": ("Length", ".1f"),
    **{name: (name.title(), ".3f") for name in ("average", "greedy", "extrema")},
    "seconds": ("Training, s", ".0f"),
}


def read_pairs(path, count):
    pairs = [(plain(a.content), plain(b.content)) for dialogue in read_dialogues(path) for a, b in pairwise(dialogue)]
    return random.Random(0).sample([pair for pair in pairs if max(map(len, pair)) <= LONGEST], count)


def embedding_scores(generator, reply, reference):
    """On the base model's centred token embeddings."""
    ids = (generator.vocabulary.encode(f" {text.lower()}") or [generator.vocabulary.end] for text in (reply, reference))
    a, b = (
        generator.body.words[[i % generator.vocabulary.size for i in own]] - generator.body.mean_output for own in ids
    )
    cosines = functional.normalize(a) @ functional.normalize(b).T
    extremes = (x.gather(0, x.abs().argmax(0, keepdim=True))[0] for x in (a, b))
    return {
        "average": torch.cosine_similarity(a.mean(0), b.mean(0), 0).item(),
        "greedy": (cosines.amax(0).mean() + cosines.amax(1).mean()).item() / 2,
        "extrema": torch.cosine_similarity(*extremes, 0).item(),
    }


@torch.no_grad()
def score(generator, adapter, pairs, vectors):
    speaker = Speaker(generator, adapter)
    mixes = prefixes(adapter, vectors) if has_memory(adapter) else [None] * len(pairs)
    replies = speaker.say_all([Request(message, prefix=mix) for (message, _), mix in zip(pairs, mixes, strict=True)])
    exchanges = []
    for pair, mix in zip(pairs, mixes, strict=True):
        bare = generator.exchange(*pair)
        prompt, cues = (bare.prompt, None) if mix is None else prefixed(bare.prompt, mix, generator.vocabulary)
        exchanges.append(Exchange(prompt, bare.reply, cues))
    said, wanted = list(map(words, replies)), [words(reference) for _, reference in pairs]
    near = [embedding_scores(generator, reply, reference) for reply, (_, reference) in zip(replies, pairs, strict=True)]
    return {
        "perplexity": speaker.model.token_losses(exchanges).mean().exp().item(),
        **{f"bleu{order}": bleu(said, wanted, order) for order in (1, 2, 3, 4)},
        **{f"distinct{length}": distinct(said, length) for length in (1, 2)},
        "entropy": entropy(said),
        "length": statistics.fmean(map(len, said)),
        **{name: statistics.fmean(one[name] for one in near) for name in near[0]},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder, bases = parser.parse_args().data / "chitchat-en", Bases(Settings())
    generator, rows = bases.generator("en"), {}
    training, tests = read_pairs(folder / "train.jsonl.gz", TRAINED), read_pairs(folder / "test.jsonl.gz", SCORED)
    exchanges = [generator.exchange(*pair) for pair in training]
    messages, replies = (bases.encoder.vectors(texts) for texts in zip(*training, strict=True))
    asked = bases.encoder.vectors([message for message, _ in tests])
    for name, shape in SHAPES.items():
        started, start = time.process_time(), generator.new_adapter(cue_width=bases.encoder.width)
        if shape:
            adapter = tune_with_memory(generator, start, exchanges, messages, replies, shape, EPOCHS, FIRST_RATE / 2)
        else:
            adapter = tune(generator, start, exchanges * EPOCHS, FIRST_RATE / 2)
        rows[name] = {"seconds": time.process_time() - started} | score(generator, adapter, tests, asked)
        print(table(rows, COLUMNS).split("\n", 0 if len(rows) == 1 else len(rows) + 1)[-1], flush=True)


if __name__ == "__main__":
    main()
