"""The head that scores a question against an attribute."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tripletalk.models.training import train

GRAPH_WIDTH = 32
_SHARED_WIDTH = 24
_PAIRS_A_STEP = 256


class Pairs(NamedTuple):
    """One row per (question, attribute) pair.

    `attributes` are the vectors of the name and of a value, and the value's looks. `graph` is the attribute's
    TransH embedding, or zeros if it has none.
    """

    signals: Tensor
    questions: Tensor
    attributes: Tensor
    graph: Tensor


class SelectorHead(nn.Module):
    """A score above zero means that the attribute is asked for."""

    def __init__(self, signals: int, question_width: int, attribute_width: int) -> None:
        super().__init__()
        self.question = nn.Linear(question_width, _SHARED_WIDTH)
        self.attribute = nn.Linear(attribute_width, _SHARED_WIDTH)
        self.guess_graph = nn.Linear(attribute_width, GRAPH_WIDTH)
        self.graph_adapter = nn.Linear(GRAPH_WIDTH, _SHARED_WIDTH, bias=False)
        nn.init.zeros_(self.graph_adapter.weight)
        self.mlp = nn.Sequential(
            nn.Linear(signals + _SHARED_WIDTH, 96), nn.GELU(), nn.Linear(96, 48), nn.GELU(), nn.Linear(48, 1)
        )

    def forward(self, pairs: Pairs) -> Tensor:
        graph = torch.where(pairs.graph.any(1, keepdim=True), pairs.graph, self.guess_graph(pairs.attributes))
        shared = self.question(pairs.questions * 4) * (self.attribute(pairs.attributes) + self.graph_adapter(graph))
        # In training, what was learned about particular attributes is withheld half the time: a new domain has none.
        kept = torch.rand(len(shared), 1) < 0.5 if self.training else 0.5
        shared = functional.dropout(shared, 0.2, self.training) * kept
        return self.mlp(torch.cat([pairs.signals * 3, shared], dim=1))[:, 0]


def fit(
    head: SelectorHead,
    pairs: Pairs,
    wanted: Tensor,
    epochs: int,
    rate: float,
    parameters: Sequence[Tensor] | None = None,
    on_step: Callable[[float, float], None] | None = None,
) -> None:
    """Train with a hinge loss. `wanted` is true where the pair's attribute is asked for."""

    def loss_of(rows: Tensor) -> Tensor:
        batch = Pairs(*(column[rows] for column in pairs))
        margins = head(batch) * (wanted[rows] * 2.0 - 1)
        known = batch.graph.any(1, keepdim=True)
        mapping = ((head.guess_graph(batch.attributes) - batch.graph) * known).square().mean()
        return functional.relu(1 - margins).square().mean() + mapping

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        batches = [rows for _ in range(epochs) for rows in torch.randperm(len(wanted)).split(_PAIRS_A_STEP)]
        head.train()
        train(parameters or list(head.parameters()), batches, loss_of, rate, on_step, weight_decay=0.05)
        head.eval()
