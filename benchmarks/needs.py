"""Finding a command by what it does, through the whole turn: `python benchmarks/needs.py DATA`."""

import argparse
import statistics
import tomllib
from pathlib import Path

from experiment_domain import make_store
from sets import read_facts

from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.languages.profile import alternatives
from tripletalk.core.records import Message, Weights
from tripletalk.core.settings import Settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["test", "development"], default="test")
    arguments, bases = parser.parse_args(), Bases(Settings())
    needs = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[arguments.split]
    store, _ = make_store(read_facts(arguments.data / "commands"), [], [])
    responder, version = Responder(store, bases), Version(bases, Weights())
    while not responder.needs.catch_up(responder.lookup().catalogue):
        pass
    found = {"BM25 alone": [], "The ranking": [], "The reply": []}
    for need, commands in needs.items():
        ranked = responder.needs.ranked(need, bases.encoder.vectors([need])[0])
        reply = responder.reply([Message("user", need)], version)
        lists = (
            store.facts.by_ids(store.search.search("description", need, 3)),
            [q.fact for _, q in ranked],
            reply.facts,
        )
        for hits, facts in zip(found.values(), lists, strict=True):
            hits.append(any(fact.entity in alternatives(commands) for fact in facts[:3]))
        if arguments.split == "development" and not found["The reply"][-1]:
            print(f"{need} {[(q.fact.entity, round(score, 2)) for score, q in ranked[:3]]}\n    {reply.text[:100]}")
    for name, hits in found.items():
        print(f"{name}: a right command among the first three for {statistics.fmean(hits):.0%} of {len(hits)}")


if __name__ == "__main__":
    main()
