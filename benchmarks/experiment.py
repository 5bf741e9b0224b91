"""How near updates without dialogues come to human ones: `python benchmarks/experiment.py DATA FOLDER`.

Each finished run is a file in FOLDER, so it resumes after an interruption, and several processes can share the work.
The last one to finish writes the tables and the plot there.
"""

import argparse
import json
import re
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from experiment_domain import DOMAINS, Domain, make_store
from experiment_report import report
from experiment_rows import (
    HUMAN,
    NONE,
    PASSAGES,
    ROWS,
    SLOTS_OFF,
    TRIPLES,
    train_frames,
    train_start,
    update,
    version_with,
)
from filelock import FileLock, Timeout

from tripletalk.chat.runtime import Bases, Version
from tripletalk.core.records import Weights
from tripletalk.core.settings import Settings
from tripletalk.models.parts import pack, unpack

SEEDS = 3
CURVE_DOMAINS = ("sgd-restaurants", "kdconv-travel")


class Experiment:
    def __init__(self, data, folder):
        self.data, self.folder, self.bases = data, folder, Bases(Settings())
        self.domain = cache(partial(Domain, data))

    def runs(self):
        """By key, those that the targets rest on first."""
        main = (NONE, TRIPLES, PASSAGES, HUMAN)
        keys = [("row", name, row, 0) for name in DOMAINS for row in main]
        keys += [("in_a_row", language) for language in ("en", "zh")]
        keys += [("row", name, row, 0) for name in DOMAINS for row in ROWS if row not in main]
        keys += [("shipped", name, row) for name in DOMAINS for row in main[:3]]
        keys += [("quarters", name, quarters) for name in CURVE_DOMAINS for quarters in (1, 2, 3)]
        keys += [("replay", name, ratio) for name in CURVE_DOMAINS for ratio in (0.5, 2)]
        return keys + [("row", name, row, seed) for seed in range(1, SEEDS) for name in DOMAINS for row in main]

    def start(self, language, seed=0):
        frames = self.stored(f"frames-{language}", partial(train_frames, self.bases, language))
        train = partial(train_start, self.bases, self.data, language, frames, seed)
        return version_with(self.bases, language, self.stored(f"start-{language}-{seed}", train), seed)

    def stored(self, name, train):
        path = self.folder / f"{name}.safetensors"
        with FileLock(f"{path}.lock"):
            if not path.exists():
                write(path, pack(train()))
        return unpack(path.read_bytes())

    def row(self, name, row, seed):
        domain = self.domain(name)
        return domain.score(ROWS[row](self.bases, self.start(domain.language, seed), domain), row != SLOTS_OFF)

    def shipped(self, name, row):
        """From version 0 and with no dialogues uploaded, which is what a new user has."""
        domain, version = self.domain(name), Version(self.bases, Weights())
        if row != NONE:
            store, material = make_store(domain.facts, domain.passages if row == PASSAGES else [], [])
            version = update(self.bases, version, domain.language, store, material)
        return domain.score(version)

    def quarters(self, name, quarters):
        """Values need no training, so it is the attributes that are added in quarters."""
        domain = self.domain(name)
        attributes = list(dict.fromkeys(fact.attribute for fact in domain.facts))
        known = attributes[: -(-len(attributes) * quarters // 4)]
        store, material = make_store([fact for fact in domain.facts if fact.attribute in known], [], domain.uploaded)
        return domain.perplexities(update(self.bases, self.start(domain.language), domain.language, store, material))

    def replay(self, name, ratio):
        domain = self.domain(name)
        start = self.start(domain.language)
        return domain.perplexities(update(self.bases, start, domain.language, *domain.triples, ("template",), ratio))

    def in_a_row(self, language):
        """Each language has its own adapter, so an update in one leaves the other's domains as they were."""
        version, seen, steps = self.start(language), [], []
        for domain in (self.domain(name) for name in DOMAINS if DOMAINS[name] == language):
            seen.append(domain)
            facts, passages = ([x for one in seen for x in getattr(one, key)] for key in ("facts", "passages"))
            version = update(self.bases, version, language, *make_store(facts, passages, domain.uploaded))
            steps.append({one.name: one.perplexities(version) for one in seen})
        return {"steps": steps}


def write(path, data):
    """Whole or not at all."""
    partly = path.with_suffix(".partly")
    partly.write_bytes(data)
    partly.replace(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the runs' file names")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    experiment = Experiment(arguments.data, arguments.folder)
    paths = {key: arguments.folder / (re.sub(r"\W+", "-", str(key)).strip("-") + ".json") for key in experiment.runs()}
    for key, path in paths.items():
        with suppress(Timeout), FileLock(f"{path}.lock", blocking=False):
            if re.search(arguments.only, path.name) and not path.exists():
                started, figures = time.perf_counter(), getattr(experiment, key[0])(*key[1:])
                write(path, json.dumps(figures, ensure_ascii=False).encode())
                shown = {name: round(value, 3) for name, value in figures.items() if isinstance(value, float)}
                print(*key, f"({time.perf_counter() - started:.0f} s)", shown or figures, flush=True)
    if all(path.exists() for path in paths.values()):
        report({key: json.loads(path.read_bytes()) for key, path in paths.items()}, arguments.folder)


if __name__ == "__main__":
    main()
