"""The evidence that a question asks for an attribute, as numbers that mean the same in any domain."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripletalk.chat.cards import Bank, Card, Vectors
from tripletalk.chat.terms import core_terms, coverage, terms_of, weight_of

SIGNALS = 21
_SAME_WORDING = 0.9

Mask = NDArray[np.bool_]


class Heard(NamedTuple):
    """One question and its unit vector. `names_something` is above zero if it seems to hold a name."""

    text: str
    vector: Vectors
    names_something: float


def evidence_for(heard: Heard, cards: Sequence[Card], bank: Bank, unknown_rows: Collection[int] = ()) -> Vectors:
    """[cards, SIGNALS]. Attributes compete with one another, and with the common attributes that the entity lacks.

    Training hides `unknown_rows` of the bank, to stand for wordings that nobody foresaw.
    """
    return np.hstack([_by_meaning(heard, cards, bank, unknown_rows), _by_words(heard, cards, bank, unknown_rows)])


def known_wordings(heard: Heard, signals: Vectors, cards: Sequence[Card], bank: Bank) -> tuple[Mask, Mask]:
    """Where the question is all but one of the attribute's wordings, and where it is another attribute's instead."""
    borrowed, fit, lead, over_absent, whole_phrase, shared_words = signals[:, (2, 4, 5, 7, 15, 16)].T
    unbeaten = (lead > -0.03) & (over_absent > -0.08)
    its_own = unbeaten & (fit >= _SAME_WORDING)
    absent = fit - over_absent
    # "What does it cost?" is a wording of a fee as much as of a price.
    anothers = (absent >= _SAME_WORDING + 0.04) & (np.maximum(fit, borrowed) - absent < -0.14)
    if core_terms(heard.text) in bank.name_terms:
        # It is just the name of some attribute, and not of those that share no word with it.
        its_own = (its_own & (shared_words > 0)) | (unbeaten & (whole_phrase > 0.99))
        anothers |= shared_words == 0
    # An attribute with an unknown name may be that other attribute.
    return its_own, anothers & np.array([card.link > 0 for card in cards])


def _by_meaning(heard: Heard, cards: Sequence[Card], bank: Bank, unknown_rows: Collection[int]) -> Vectors:
    by_phrase = bank.vectors @ heard.vector
    by_phrase[list(unknown_rows)] = -1
    own = [(card.vectors @ heard.vector).tolist() for card in cards]
    borrowed = [sorted(by_phrase[card.rows].clip(0).tolist())[-3:] for card in cards]
    # A wording borrowed through a likeness is trusted no more than that likeness.
    fits = [
        max(*scores, best[-1] * (1 if card.link == 2 else card.likeness))
        for card, scores, best in zip(cards, own, borrowed, strict=True)
    ]
    absent = np.maximum.reduceat(by_phrase, bank.starts[:-1])
    absent[[concept for card in cards if card.link for concept in card.concepts]] = -1
    absent_best, (second, first) = float(absent.max()), sorted([0.0, *fits])[-2:]
    rows = []
    for card, scores, best, fit in zip(cards, own, borrowed, fits, strict=True):
        rival, outranked = second if fit >= first else first, min(int((absent > fit).sum()), 10) / 10
        likenesses = (scores[0], max(scores[1:]), best[-1], sum(best) / len(best), fit)
        contest = (fit - rival, rival, fit - absent_best, outranked)
        rows.append([*likenesses, *contest, card.link == 2, card.link == 1, card.likeness, card.option.reverse])
    return np.array(rows, np.float32)


def _by_words(heard: Heard, cards: Sequence[Card], bank: Bank, unknown_rows: Collection[int]) -> Vectors:
    asked = terms_of(heard.text)
    phrase_terms = [
        [*map(terms_of, (card.phrases[0], *card.phrases[2:]))]
        + [bank.terms[row] for row in card.rows if card.link and row not in unknown_rows]
        for card in cards
    ]
    matched = [asked & frozenset().union(*terms) for terms in phrase_terms]
    unexplained = asked.difference(*matched)
    left_over = (min(weight_of(unexplained), 4) / 4, min(weight_of(unexplained & bank.all_terms), 3) / 3)
    named = [coverage(terms[0], asked) for terms in phrase_terms]
    rows = []
    for name, terms, found in zip(named, phrase_terms, matched, strict=True):
        only_its = frozenset(term for term in found if sum(term in other for other in matched) == 1)
        phrases = (name, name - max(named), max(coverage(phrase, asked) for phrase in terms))
        words = (min(weight_of(found), 3) / 3, min(weight_of(only_its), 3) / 3, coverage(asked, found))
        rows.append([*phrases, *words, *left_over])
    return np.array(rows, np.float32)
