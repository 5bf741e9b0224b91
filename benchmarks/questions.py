"""Score fact selection on real questions, in process: `python benchmarks/questions.py DATA SET...`.

`--split train` makes questions from a set's `train` dialogues, to develop on without touching its `questions`.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from sets import read_facts

from tripletalk.chat.answers import Statement
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.selection import PART
from tripletalk.chat.turn import Responder
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import Message, Weights
from tripletalk.core.settings import Settings
from tripletalk.models.parts import pack
from tripletalk.store.records import WriteOptions
from tripletalk.store.store import open_store
from tripletalk.workers.material import gather
from tripletalk.workers.selection_course import tune_selector
from tripletalk.workers.shipping.corpora import read_rows


def development_questions(folder, facts):
    """Each question whose reply gives stored facts about one entity that is already in the conversation."""
    stored = {(fact.entity, fact.attribute) for fact in facts}
    for row in read_rows(folder / "train.jsonl.gz"):
        messages = row["messages"]
        if "facts" in row and (row["facts"][0]["entity"], row["facts"][0]["attribute"]) in stored:
            yield row
        for index, reply in enumerate(messages[1:], 1):
            used = [fact for fact in reply["facts"] if (fact["entity"], fact["attribute"]) in stored]
            history = " ".join(message["content"] for message in messages[:index]).lower()
            if (
                len({fact["entity"] for fact in used}) == 1
                and messages[index - 1]["content"].endswith(("?", "？"))
                and not any(is_description(fact["attribute"]) for fact in used)
                and used[0]["entity"].split("（")[0].lower() in history
                and (
                    (used[0]["entity"] not in reply["content"] and history.isascii())
                    or (len({f["attribute"] for f in used}) == 1 and not history.isascii())
                )
            ):
                roles = ["assistant", "user"] * 20
                turns = [
                    {"role": role, "content": m["content"]} for role, m in zip(roles[-index:], messages, strict=False)
                ]
                yield {"messages": turns, "facts": used}


def cited(answer):
    if answer is None or answer.route != "knowledge":
        return []
    groups = [
        group for part in answer.parts for group in (part.groups if isinstance(part, Statement) else [part.facts])
    ]
    return [fact for group in groups for fact in group]


def score(responder, version, questions, show):
    tally = Counter()
    for question in questions:
        messages, lookup = [Message(m["role"], m["content"]) for m in question["messages"]], responder.lookup()
        answer = lookup.answer(messages, version, lookup.language_of(messages))
        key = ("attribute", "value") if question.get("reverse") else ("entity", "attribute")
        got = {tuple(getattr(fact, part) for part in key) for fact in cited(answer)}
        wanted = {tuple(fact[part] for part in key) for fact in question["facts"]}
        outcome = "right" if got == wanted else "wrong" if got else answer.route if answer else "nothing"
        tally[outcome] += 1
        if outcome != "right" and tally.total() - tally["right"] <= show:
            print("  " + " / ".join(message.content[-80:] for message in messages[-3:]))
            print(f"    {outcome}: {sorted(got)[:3]} for {sorted(wanted)}")
    return " ".join(f"{outcome}={count / len(questions):.3f}" for outcome, count in tally.most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--split", choices=["questions", "train"], default="questions")
    parser.add_argument("--tuned", action="store_true", help="also score the selector after an update has tuned it")
    parser.add_argument("--limit", type=int, default=10**6)
    parser.add_argument("--show", type=int, default=0, help="print this many misses")
    arguments = parser.parse_args()
    bases = Bases(Settings())
    for name in arguments.sets:
        folder = arguments.data / name
        facts = read_facts(folder)
        questions = (
            list(development_questions(folder, facts))
            if arguments.split == "train"
            else read_rows(folder / "questions.jsonl.gz")
        )
        questions = random.Random(0).sample(questions, min(len(questions), arguments.limit))
        with tempfile.TemporaryDirectory() as data:
            store = open_store(Settings(data=data, auto_update=False))
            store.add(WriteOptions(mode="add"), facts)
            responder, shipped = Responder(store, bases), Version(bases, Weights())
            print(
                f"{name} n={len(questions)} shipped: {score(responder, shipped, questions, arguments.show)}", flush=True
            )
            if arguments.tuned:
                tuned = Version(bases, Weights(1, {PART: pack(tune_selector(gather(store), shipped.selector, 0).part)}))
                print(f"{name} n={len(questions)} tuned: {score(responder, tuned, questions, 0)}", flush=True)
            store.close()


if __name__ == "__main__":
    main()
