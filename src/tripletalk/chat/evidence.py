"""The evidence that a question asks for an attribute, as numbers that mean the same in any domain."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tripletalk.chat.cards import Bank, Card, Vectors
from tripletalk.chat.terms import coverage, terms_of, weight_of

SIGNALS = 26


class Heard(NamedTuple):
    """A question's pieces, the whole first, with their unit vectors [pieces, width]."""

    pieces: Sequence[str]
    vectors: Vectors
    names_something: float = 0.0


class Evidence(NamedTuple):
    """Per attribute: its `signals` [SIGNALS], and which piece of the question fits it best."""

    signals: Vectors
    pieces: list[int]


def evidence_for(heard: Heard, cards: Sequence[Card], bank: Bank, unknown_rows: Collection[int] = ()) -> Evidence:
    """Attributes compete for each piece, with one another and with the common attributes that the entity lacks.

    Training hides `unknown_rows` of the bank, to stand for wordings that nobody foresaw.
    """
    by_phrase = heard.vectors @ bank.vectors.T
    by_phrase[:, list(unknown_rows)] = -1
    by_concept = np.maximum.reduceat(by_phrase, bank.starts[:-1], axis=1)
    own = [heard.vectors @ card.vectors.T for card in cards]
    borrowed = np.stack([by_concept[:, card.concepts].max(1) for card in cards]).clip(0)
    # A wording borrowed through a likeness is trusted no more than that likeness.
    trust = np.array([[1.0 if card.link == 2 else card.likeness] for card in cards], np.float32)
    fits = np.maximum(np.stack([scores.max(1) for scores in own]), borrowed * trust)
    absent = by_concept.copy()
    absent[:, [concept for card in cards if card.link for concept in card.concepts]] = -1
    absent_best = absent.max(1)
    ranked = np.sort(np.vstack([fits, np.zeros_like(fits[:1])]), axis=0)
    rivals = np.where(fits >= ranked[-1], ranked[-2], ranked[-1])

    asked = terms_of(heard.pieces[0])
    phrase_terms = [_phrase_terms(card, bank, unknown_rows) for card in cards]
    matched = [asked & frozenset().union(*terms) for terms in phrase_terms]
    everything_matched = frozenset().union(*matched)
    claims = {term: sum(term in found for found in matched) for term in everything_matched}
    named = [coverage(terms[0], asked) for terms in phrase_terms]
    best_named = max(named)

    signals, pieces = [], []
    for index, card in enumerate(cards):
        lead = fits[index] - rivals[index]
        piece = int((fits[index] + lead).argmax())
        piece_terms = terms_of(heard.pieces[piece])
        unexplained = piece_terms - everything_matched
        concept_scores = np.sort(
            np.concatenate([by_phrase[piece, bank.rows(c).start : bank.rows(c).stop] for c in card.concepts])
        )
        signals.append(
            [
                *(own[index][piece, 0], own[index][0, 0], own[index][piece, 1:].max()),
                *(borrowed[index, piece], concept_scores[-3:].clip(0).mean(), fits[index, piece], fits[index, 0]),
                *(lead[piece], lead[0], rivals[index, piece], fits[index, piece] - absent_best[piece]),
                min((absent[piece] > fits[index, piece]).sum(), 10) / 10,
                *(card.link == 2, card.link == 1, card.likeness, card.option.reverse),
                *(
                    named[index],
                    named[index] - best_named,
                    max(coverage(terms, asked) for terms in phrase_terms[index]),
                ),
                min(weight_of(matched[index]), 3) / 3,
                min(weight_of(frozenset(term for term in matched[index] if claims[term] == 1)), 3) / 3,
                coverage(piece_terms, matched[index]),
                min(weight_of(unexplained), 4) / 4,
                min(weight_of(frozenset(term for term in unexplained if term in bank.concepts_by_term)), 3) / 3,
                *(len(heard.pieces) > 1, piece == 0),
            ]
        )
        pieces.append(piece)
    return Evidence(np.array(signals, np.float32), pieces)


def _phrase_terms(card: Card, bank: Bank, unknown_rows: Collection[int]) -> list[frozenset[str]]:
    """The name's terms first."""
    rows = (
        [row for concept in card.concepts for row in bank.rows(concept) if row not in unknown_rows] if card.link else []
    )
    return [*map(terms_of, (card.phrases[0], *card.option.taught)), *(bank.terms[row] for row in rows)]
