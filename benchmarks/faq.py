"""Score FAQ matching through the store and the matcher that serve: `python benchmarks/faq.py DATA [SET...]`.

A set is a folder with `faq.jsonl.gz` and `questions.jsonl.gz`, whose `answer` is null where no entry fits.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import matthews_corrcoef, precision_recall_fscore_support

from tripletalk.chat.faq import FaqMatcher
from tripletalk.chat.faq_learning import learn_faqs
from tripletalk.chat.faq_part import Learned, Opinion
from tripletalk.chat.faq_ranking import FaqRanker
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.chat.word_classes import learn_word_classes
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import Faq
from tripletalk.core.settings import Settings
from tripletalk.models.encoder import Encoder
from tripletalk.models.hardware import choose_hardware, limit_threads
from tripletalk.store.store import open_store
from tripletalk.workers.shipping.corpora import read_rows

COLUMNS = ["Row", "In scope", "Out of scope", "MCC", "Precision", "Recall", "F1", "P@1", "MAP", "ECE", "ms"]


def calibration_error(probabilities, right):
    """The mean gap between probability and share right, over ten bins."""
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return np.abs(np.bincount(bins, weights=probabilities - right)).sum() / len(right)


def router_figures(questions, accepted):
    inside = [answer is not None for _, _, answer in questions]
    return precision_recall_fscore_support(inside, accepted, average="binary")[:3]


def ranks_of(ranker, encoder, questions, part):
    """The place of each in-scope question's entry. With one right entry, average precision is its reciprocal."""
    faqs, learned = ranker.index.faqs, part and Learned.from_bytes(part)
    opinion = Opinion(learned, faqs) if learned and learned.head else None
    places = {faq.answer: place for place, faq in enumerate(faqs)}
    for text, encoded, answer in questions:
        if answer is not None:
            mended = ranker.speller.mend(text)
            encoded = encoded if mended == text else encoder.encode([mended])[0]
            scores = ranker.rank(mended, encoded, opinion, ranker.index.encoded).scores
            yield int((scores >= scores[places[answer]]).sum())


def figures(matcher, encoder, questions, part):
    matches, seconds = [], []
    for text, encoded, _ in questions:
        started = time.perf_counter()
        matches.append(matcher.match(text, encoded, language_of(text), part))
        seconds.append(time.perf_counter() - started)
    gold = np.array([answer or "" for _, _, answer in questions])
    best, fits = np.array([match.entry.answer for match in matches]), np.array([match.fits for match in matches])
    got, ranks = np.where(fits, best, ""), np.array(list(ranks_of(matcher.ranker(), encoder, questions, part)))
    return [
        (got == gold)[gold != ""].mean(),
        (got == gold)[gold == ""].mean(),
        matthews_corrcoef(gold, got),
        *router_figures(questions, fits),
        (ranks == 1).mean(),
        (1 / ranks).mean(),
        calibration_error(np.array([match.probability for match in matches]), best == gold),
        statistics.median(seconds) * 1000,
    ]


def print_row(name, values):
    print("|", " | ".join([name, *("" if value is None else f"{value:.3f}" for value in values)]), "|", flush=True)


def score_set(folder, encoder, small_talk, store):
    store.add(faqs=[Faq(tuple(row["questions"]), row["answer"]) for row in read_rows(folder / "faq.jsonl.gz")])
    rows = read_rows(folder / "questions.jsonl.gz")
    texts = [row["messages"][-1]["content"] for row in rows]
    questions = list(zip(texts, encoder.encode(texts), [row["answer"] for row in rows], strict=True))

    matcher, started = FaqMatcher(encoder, small_talk, store.knowledge, store.search), time.perf_counter()
    matcher.prepare()
    usable = time.perf_counter()
    matcher.prepare(wait=True)
    complete = time.perf_counter()
    learned = learn_faqs(encoder, small_talk, store.knowledge.faqs())
    ranker = matcher.ranker()
    print(f"\n{folder.name}: usable after {usable - started:.1f} s, all encoded after {complete - started:.1f} s,")
    print(f"updated in {time.perf_counter() - complete:.1f} s, threshold {ranker.threshold:.3f}.")
    print(learned.summary if learned else "Too few questions to train on.")

    print("\n|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    part = learned and learned.part
    print_row("No update", figures(matcher, encoder, questions, None))
    print_row("Updated", figures(matcher, encoder, questions, part))
    ranker.word_classes = classes = learn_word_classes(ranker.index.questions)
    print_row("Updated, with word classes", figures(matcher, encoder, questions, part))
    alone = router_figures(questions, [classes.probability(text) >= 0.5 for text in texts])
    print_row(f"Word classes alone (c = {classes.percent})", [None] * 3 + list(alone) + [None] * 4)


def score_small_faqs(folders, encoder, small_talk):
    """FAQs of a few entries, drawn from each set's own questions and asked the ones that were left out."""
    sets = [[row["questions"] for row in read_rows(folder / "faq.jsonl.gz")] for folder in folders]
    chance = random.Random(0)
    print("| Entries, questions each | Paraphrase answered | Other entry's question refused | Small talk refused |")
    print("|---" * 4 + "|")
    for count, each, draws in [(1, 1, 30), (5, 1, 10), (10, 3, 5)]:
        outcomes = [], [], []
        for entries in sets * draws:
            rich = [chance.sample(texts, len(texts)) for texts in entries if len(texts) >= each + 3]
            chance.shuffle(rich)
            faqs = [Faq(tuple(texts[:each]), str(place)) for place, texts in enumerate(rich[:count])]
            ranker = FaqRanker(faqs, encoder.width, small_talk)
            ranker.index.fill(range(len(ranker.index.questions)), encoder.vectors(ranker.index.questions))
            ranker.calibrate()
            asked = [(0, text, faq) for faq, texts in zip(faqs, rich, strict=False) for text in texts[each:][:3]]
            asked += [(1, texts[0], None) for texts in rich[count:][: 3 * count]]
            asked += [(2, text, None) for text in chance.sample(pool_of("en").messages, 3 * count)]
            for (kind, text, wanted), encoded in zip(asked, encoder.encode([row[1] for row in asked]), strict=True):
                match = ranker.match(text, encoded, language_of(text))
                outcomes[kind].append((match.entry if match.fits else None) is wanted)
        print_row(f"{count}, {each}", map(statistics.fmean, outcomes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", help="by default, every folder named faq-*")
    parser.add_argument("--small", action="store_true", help="score FAQs of one to ten entries instead")
    arguments = parser.parse_args()
    limit_threads()
    settings = Settings()
    encoder = Encoder(settings.encoder_model, choose_hardware(settings.device))
    small_talk = SmallTalk(encoder)
    folders = [arguments.data / name for name in arguments.sets] or sorted(arguments.data.glob("faq-*"))
    if arguments.small:
        return score_small_faqs(folders, encoder, small_talk)
    for folder in folders:
        with tempfile.TemporaryDirectory() as data:
            store = open_store(Settings(data=Path(data), auto_update=False, database_url=None, elasticsearch_url=None))
            score_set(folder, encoder, small_talk, store)
            store.close()


if __name__ == "__main__":
    main()
