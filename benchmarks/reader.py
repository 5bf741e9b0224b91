"""The knowledge embedding and the knowledge-attention reader, with and without: `python benchmarks/reader.py DATA`.

Each row trains on KdConv film with slots off, and is scored on the test dialogues of all three KdConv sets.
"""

import argparse
import random
import re
import statistics
from itertools import compress
from pathlib import Path

import torch
from metrics import table
from sets import read_facts

from tripletalk.chat.quoting import ANSWERS, chosen_sentence
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.scenes import Scenes
from tripletalk.chat.sentence_signs import bm25
from tripletalk.core.names import short_name
from tripletalk.core.records import Weights
from tripletalk.core.settings import Settings
from tripletalk.models import knowledge_reader
from tripletalk.models.decoding import Job, decode
from tripletalk.models.generator import Adapted
from tripletalk.models.tuning import FIRST_RATE, tune
from tripletalk.workers.reading_course import scenes_of
from tripletalk.workers.shipping.reading import described_turns, training_turns

SETS = ("kdconv-film", "kdconv-music", "kdconv-travel")
CHOICES, WRITTEN = 200, 120
COLUMNS = {
    "chosen": ("Chooses the sentence", ".1%"),
    "asked": ("As served, to a question", ".1%"),
    "questions": ("Questions", "d"),
    "perplexity": ("Perplexity", ".1f"),
    "entities": ("Entities per raw reply", ".2f"),
}


def best(scores):
    return scores.index(max(scores))


def choosing(turns, scores, chosen, served=None):
    """`asked` is over the questions that the service would answer with a quotation, and with its fallback."""
    asked = [turn.message[-1] in "?？" and max(own) >= ANSWERS for turn, own in zip(turns, scores, strict=True)]
    right, also = ([a == turn.quoted for a, turn in zip(own, turns, strict=True)] for own in (chosen, served or chosen))
    return {
        "chosen": statistics.fmean(right),
        "asked": statistics.fmean(compress(also, asked)),
        "questions": sum(asked),
    }


@torch.no_grad()
def writing(model, scenes, names, reads):
    exchanges = [scene.exchange if reads else scene.exchange._replace(cues=None) for scene in scenes]
    states = model.reply_states(exchanges)
    if reads:
        shares = zip(scenes, states.split([len(exchange.reply) for exchange in exchanges]), strict=True)
        states = torch.cat([knowledge_reader.read(model.tensors, scene, own) for scene, own in shares])
    jobs = [knowledge_reader.job_for(model, scene) if reads else Job(scene.exchange.prompt) for scene in scenes]
    for start in range(0, len(jobs), 12):
        decode(model, jobs[start : start + 12], longest=32)
    replies = [model.vocabulary.decode(job.reply) for job in jobs]
    print(*replies[:4], sep="\n")
    return {
        "perplexity": model.token_losses(exchanges, states).mean().exp().item(),
        "entities": statistics.fmean(len(set(names.findall(reply))) for reply in replies),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, bases, chance = parser.parse_args().data, Bases(Settings()), random.Random(0)
    generator, start = bases.generator("zh"), Version(bases, Weights()).adapter("small-talk", "zh").tensors
    tests = {name: described_turns(data / name, "test", "zh") for name in SETS}
    choices = [[t for t in turns if t.quoted is not None and len(t.sentences) > 1] for turns in tests.values()]
    choices = [turn for turns in choices for turn in chance.sample(turns, min(CHOICES, len(turns)))]
    written, training = chance.sample(tests[SETS[0]], WRITTEN), training_turns(data, "zh")
    nodes = {short_name(text) for fact in read_facts(data / SETS[0]) for text in (fact.entity, fact.value)}
    names = re.compile("|".join(re.escape(name) for name in sorted(nodes, key=len, reverse=True) if 1 < len(name) < 13))
    scores = [bases.scenes.retrieval_scores(t.message, next(iter(t.descriptions)), t.sentences) for t in choices]
    options = statistics.fmean(len(turn.sentences) for turn in choices)
    print(f"{len(training)} turns to train on; {len(choices)} to choose for, with {options:.1f} sentences each")
    rows = {
        "BM25": choosing(choices, scores, [best(bm25(turn.message, turn.sentences)) for turn in choices]),
        "Always the first sentence": choosing(choices, scores, [0] * len(choices)),
        "Retrieval, and a generator without the two parts": choosing(choices, scores, list(map(best, scores))),
    }
    for name, scenes in (
        ("encoder's vectors", bases.scenes),
        ("means of word vectors", Scenes(bases.encoder, bases.encoder.word_means)),
    ):
        lessons = scenes_of(training, scenes, generator)
        model = Adapted(generator, knowledge_reader.tune_reader(generator, start, lessons, FIRST_RATE))
        weights = [
            own.tolist() for own in knowledge_reader.sentence_weights(model, scenes_of(choices, scenes, generator))
        ]
        figures = choosing(choices, scores, list(map(best, weights)), list(map(chosen_sentence, scores, weights)))
        rows[f"Reader, {name}"] = figures | writing(model, scenes_of(written, scenes, generator), names, True)
        print(table(rows, COLUMNS), flush=True)
    plain = tune(generator, start, [scene.exchange._replace(cues=None) for scene in lessons], FIRST_RATE)
    rows[list(rows)[2]] |= writing(Adapted(generator, plain), scenes_of(written, bases.scenes, generator), names, False)
    print(f"Human replies: {statistics.fmean(len(set(names.findall(t.reply))) for t in written):.2f} entities")
    print(table(rows, COLUMNS))


if __name__ == "__main__":
    main()
