"""An update's work on FAQs: train a head on their questions, and keep it if it does well on held-out ones."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from tripletalk.chat.faq_calibration import spread
from tripletalk.chat.faq_part import Learned, Opinion, digest_of
from tripletalk.chat.faq_ranking import FaqRanker
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import Faq
from tripletalk.models import faq_head
from tripletalk.models.encoder import Encoded, Encoder

OnStep = Callable[[float, float], None]

_MOST_QUESTIONS = 20_000
_HELD_OUT_SHARE = 0.2
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 20, 600
# A head is dropped if it loses more than this share of the held-out questions, beyond one by chance.
_TOLERANCE = 0.01
_STRANGERS = 400
_PER_STEP = 256


class LearnedFaqs(NamedTuple):
    part: bytes
    figures: dict[str, float]
    summary: str


def has_new_faqs(faqs: Sequence[Faq], parent: bytes | None, encoder: str) -> bool:
    """False if `parent` was made for these very questions, or if they are too few to test a head on."""
    earlier = Learned.from_bytes(parent) if parent else None
    if len(faqs) < 2 or (earlier and earlier.encoder == encoder and set(earlier.digests) == set(map(digest_of, faqs))):
        return False
    return len(_split(_sampled(faqs))[1]) >= _FEWEST_HELD_OUT


def learn_faqs(
    encoder: Encoder, small_talk: SmallTalk, faqs: Sequence[Faq], on_step: OnStep | None = None
) -> LearnedFaqs:
    """`on_step` gets the share done and the latest loss (0 while encoding), and may raise to stop."""
    digests, sample = [digest_of(faq) for faq in faqs], _sampled(faqs)
    rest, held_out = _split(sample)

    def stage(start: float, end: float) -> OnStep:
        return lambda done, loss: on_step(start + done * (end - start), loss) if on_step else None

    questions = [text for faq in sample for text in faq.questions]
    everyday = _everyday_texts(questions)
    encoded = _encoded(encoder, list(dict.fromkeys(questions + everyday)), stage(0.0, 0.6))
    ranker = FaqRanker(rest, encoder.width, small_talk)
    ranker.index.fill_from({text: encoding.vector for text, encoding in encoded.items()})
    ranker.calibrate()
    # Examples of "none of them". An everyday text that comes anywhere near an entry may well belong to it.
    strangers = [text for text in everyday if ranker.match(text, encoded[text], language_of(text)).probability < 0.2]

    def fitted(entries: Sequence[Faq], report: OnStep) -> faq_head.Head:
        rows = [(text, number) for number, faq in enumerate(entries) for text in faq.questions]
        rows += [(text, faq_head.NO_ENTRY) for text in strangers]
        labels = torch.tensor([label for _, label in rows])
        return faq_head.fit_head([encoded[text].tokens for text, _ in rows], labels, len(entries), report)

    def right_share(opinion: Opinion | None) -> float:
        matches = [(ranker.match(text, encoded[text], language_of(text), opinion), own) for text, own in held_out]
        return sum(match.fits and match.entry is rest[own] for match, own in matches) / len(held_out)

    trial = Learned(fitted(rest, stage(0.6, 0.8)), [digest_of(faq) for faq in rest], encoder.name)
    before, after = right_share(None), right_share(Opinion(trial, rest))
    kept = after >= before - _TOLERANCE - 1 / len(held_out)
    learned = Learned(fitted(sample, stage(0.8, 1.0)) if kept else {}, digests, encoder.name)
    summary = f"FAQs: {after:.0%} of {len(held_out)} held-out questions found their entry with the trained classifier"
    summary += f" and {before:.0%} without it{'' if kept else ', so it is not used'}."
    figures = {"held_out": len(held_out), "right_untrained": before, "right_trained": after, "kept": kept}
    return LearnedFaqs(learned.to_bytes(), figures, summary)


def _sampled(faqs: Sequence[Faq]) -> list[Faq]:
    """Each entry's distinct questions, shuffled, and no more than its share of `_MOST_QUESTIONS`."""
    shuffler, most = random.Random(0), max(1, _MOST_QUESTIONS // len(faqs))
    distinct = [sorted(set(faq.questions)) for faq in faqs]
    return [
        replace(faq, questions=tuple(shuffler.sample(texts, min(most, len(texts)))))
        for faq, texts in zip(faqs, distinct, strict=True)
    ]


def _split(faqs: Sequence[Faq]) -> tuple[list[Faq], list[tuple[str, int]]]:
    """The entries without their held-out questions, and those with their entry's place. Every entry keeps one."""
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / sum(len(faq.questions) for faq in faqs))
    counts = [round(share * len(faq.questions)) for faq in faqs]
    rest = [replace(faq, questions=faq.questions[count:]) for faq, count in zip(faqs, counts, strict=True)]
    return rest, [(text, number) for number, faq in enumerate(faqs) for text in faq.questions[: counts[number]]]


def _everyday_texts(questions: Sequence[str]) -> list[str]:
    pools = [pool_of(language) for language in sorted(set(map(language_of, questions)))]
    texts = [text for pool in pools for text in pool.requests + pool.messages[::3]]
    return [texts[row] for row in spread(range(len(texts)), _STRANGERS)]


def _encoded(encoder: Encoder, texts: Sequence[str], report: OnStep) -> dict[str, Encoded]:
    encoded = {}
    for start in range(0, len(texts), _PER_STEP):
        step = texts[start : start + _PER_STEP]
        for text, encoding in zip(step, encoder.encode(step), strict=True):
            encoded[text] = Encoded(encoding.vector, encoding.tokens.half())
        report(len(encoded) / len(texts), 0.0)
    return encoded
