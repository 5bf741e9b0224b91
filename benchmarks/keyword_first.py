"""Keyword-first decoding beside left-to-right, on the shipped adapters: `python benchmarks/keyword_first.py DATA`.

BLEU is against the new domains' test replies. The other columns add template questions about attributes named by
random words, since first attempts seldom fail on common attributes.
"""

import argparse
import random
import statistics
from pathlib import Path

from experiment_domain import DOMAINS
from metrics import bleu, table, words
from sets import human_examples

from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.verifier import verified
from tripletalk.chat.writer import FrameWriter
from tripletalk.core.frames import VALUE_SLOTS, topics_of
from tripletalk.core.records import LANGUAGES, Weights
from tripletalk.core.settings import Settings
from tripletalk.workers.shipping.generators import random_topics
from tripletalk.workers.strategies.template import TemplateDialogues

HUMAN, ODD = 50, 150
ORDERS = {"off": "left to right only", "second": "keyword-first second", "first": "keyword-first first"}
COLUMNS = {
    "answer": ("First frames with every slot", ".1%"),
    "valid": ("First frames valid", ".1%"),
    "fallbacks": ("Template fallbacks", "d"),
    "bleu": ("BLEU-4", ".1f"),
}


def score(writer, speaker, human, odd):
    asked, language = [(topics_of(e.facts), e.question) for e in (*human, *odd)], human[0].language
    frames = speaker.say_all([next(writer.attempts(*one)) for one in asked])
    failed = [one for one, frame in zip(asked, frames, strict=True) if not verified(frame, one[0], language, one[1])]
    return {
        "answer": statistics.fmean(
            all(slot in frame for slot, topic in zip(VALUE_SLOTS, topics, strict=False) if not topic.is_flag)
            for (topics, _), frame in zip(asked, frames, strict=True)
        ),
        "valid": 1 - len(failed) / len(asked),
        "fallbacks": sum(writer.frame(*one) is None for one in failed),
        "bleu": bleu(list(map(words, frames[: len(human)])), [words(example.reply) for example in human], 4),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, bases, rows = parser.parse_args().data, Bases(Settings()), {}
    version = Version(bases, Weights())
    for language in LANGUAGES:
        speaker, sets = version.speaker(language), [name for name in DOMAINS if DOMAINS[name] == language]
        human = [
            e for name in sets for e in random.Random(0).sample(human_examples(data / name, "test", language), HUMAN)
        ]
        topics = [topic for topic in random_topics(language, 1000, seed=9) if speaker.can_write(topic.label)]
        odd = TemplateDialogues(language, 7).examples(topics, ODD)
        for order, name in ORDERS.items():
            writer = FrameWriter(speaker, version.selector, language, Settings(keyword_first=order))
            rows[f"{language}, {name}"] = score(writer, speaker, human, odd)
    print(table(rows, COLUMNS))


if __name__ == "__main__":
    main()
