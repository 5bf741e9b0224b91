"""Turning an entry's score into a probability, with a threshold that comes from the FAQs themselves."""

import math
import statistics
from collections.abc import Iterable, Sequence

from torch import Tensor

from tripletalk.chat.faq_index import FaqIndex
from tripletalk.core.records import Language

# A score that means a fit however crowded the FAQs are. It is also the threshold until one is calibrated.
FIRM_SCORE = 0.62

_SAMPLES = 120
_SLOPE = 4.0
_COSINE_SLOPE = 30.0
# The encoder puts unrelated Chinese sentences closer together than English ones. With this much more asked of them,
# as few pairs of the pool's requests pass for each other in either language.
_COSINE_EXCESS: dict[Language | None, float] = {"zh": 0.07}


def threshold_of(index: FaqIndex, languages: Tensor, requests: Iterable[tuple[str, Tensor]]) -> float:
    """Halfway, on a log scale, between `FIRM_SCORE` and what a question without an entry typically scores.

    That is far less among three questions than among thousands. It is measured by asking the stored questions
    with their own entry hidden, and by asking everyday `requests`, which count the more the fewer entries there
    are. `languages` [questions] hides an entry's translations with it.
    """
    everyday = [index.score(vector, index.wording_of(text), index.encoded).confidence() for text, vector in requests]
    orphans = []
    for row in spread(range(len(index.questions)), _SAMPLES):
        others = (index.owners != index.owners[row]) & (languages == languages[row])
        if others.any():
            orphans.append(index.score(index.vectors[row], index.wording_of(index.questions[row]), others).confidence())
    typical = statistics.median(everyday)
    if orphans:
        typical += (statistics.median(orphans) - typical) * (len(index.faqs) - 1) / (len(index.faqs) + 1)
    return math.sqrt(typical * FIRM_SCORE)


def probability_of(confidence: float, threshold: float) -> float:
    return 1 / (1 + (threshold / confidence) ** _SLOPE) if confidence > 0 else 0.0


def meaning_limit(cosine: float, questions: int, stray_chat: float, language: Language | None) -> float:
    """The most that a match can be worth, given the cosine to the nearest of its entry's `questions`.

    Shared words alone must not carry it: "reset my router" is not "reset my password". An entry with many
    questions shows which words matter, so less is asked of it. More is asked where `stray_chat`, the probability
    that the message is small talk and the entry is not, is high. `language` is the one that the message and the
    question share, if they do.
    """
    least = 0.3 + 0.25 / math.sqrt(questions) + 0.2 * stray_chat + _COSINE_EXCESS.get(language, 0.0)
    return 1 / (1 + math.exp(_COSINE_SLOPE * (least - cosine)))


def spread(rows: Sequence[int], most: int) -> Sequence[int]:
    """At most `most` of the rows, evenly spaced."""
    return rows[:: math.ceil(len(rows) / most) or 1]
