"""What can be said of a description's sentences without a model: where they stand, and what has been said of them."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from tripletalk.chat.terms import coverage, terms_of
from tripletalk.store import terms as search


def bm25(query: str, sentences: Sequence[str]) -> list[float]:
    """With the sentences as the whole collection."""
    documents = [Counter(search.terms_of(sentence)) for sentence in sentences]
    usual, holders = statistics.fmean(d.total() for d in documents) or 1, Counter(t for d in documents for t in d)
    weights = {
        t: math.log(1 + (len(documents) - holders[t] + 0.5) / (holders[t] + 0.5)) for t in search.terms_of(query)
    }
    return [
        sum(w * d[t] / (d[t] + 1.2 * (0.25 + 0.75 * d.total() / usual)) for t, w in weights.items()) for d in documents
    ]


def sentence_signs(
    message: str, name: str, sentences: Sequence[str], history: str, likeness: Sequence[Sequence[float]]
) -> Tensor:
    """[sentences, signs], beginning with `likeness`. People go on from the sentence that was said last."""
    texts = [sentence.replace(name, "") for sentence in sentences]
    matches, places = torch.tensor(bm25(message, texts)), torch.arange(len(texts))
    earlier, latest = terms_of(history), terms_of(message)
    said = torch.tensor([_shares_said(terms_of(text), earlier, latest) for text in texts])
    said_before = torch.cat([torch.zeros(1, said.shape[1]), said[:-1]])
    columns = (
        matches / matches.max().clamp(min=1e-6),
        matches.log1p(),
        places == 0,
        1 / (1 + places),
        torch.tensor([name in sentence for sentence in sentences]),
        torch.tensor([math.log(len(sentence)) / 4 for sentence in sentences]),
        torch.full((len(texts),), message.endswith(("?", "？"))),
    )
    return torch.column_stack([torch.tensor(likeness), said, said_before, *(column.float() for column in columns)])


def _shares_said(own: frozenset[str], earlier: frozenset[str], latest: frozenset[str]) -> list[float]:
    longer = {term for term in own if len(term) > 1}  # single characters meet by chance
    return [coverage(own, earlier), coverage(own, latest), len(longer & (earlier | latest)) / (1 + len(longer))]
