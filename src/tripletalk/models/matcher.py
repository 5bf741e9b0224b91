"""The context-reply matcher: a classifier on the encoder's vectors, trained on true pairs against random replies."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from tripletalk.models.training import shuffled_batches, train

PART = "matcher"
_HIDDEN = 64


class Matcher(nn.Module):
    """It sees only how the two vectors relate, which carries over to attributes that it never met."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(2 * width + 1, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 1))

    def forward(self, contexts: Tensor, replies: Tensor) -> Tensor:
        """Logits [pairs] for unit vectors [pairs, width]."""
        product, scale = contexts * replies, contexts.shape[1] ** 0.5
        relation = torch.cat([product * scale, (contexts - replies).abs(), product.sum(1, keepdim=True) * scale], dim=1)
        return self.mlp(relation)[:, 0]


def fit_matcher(
    contexts: Tensor, replies: Tensor, groups: Tensor, on_step: Callable[[float, float], None] | None = None
) -> Matcher:
    """Row i of each is a true pair. Pairs in one group state the same facts, so are not each other's negatives."""

    def loss_of(rows: list[int]) -> Tensor:
        others = [*rows[1:], rows[0]]
        true, random = matcher(contexts[rows], replies[rows]), matcher(contexts[rows], replies[others])
        return (
            functional.softplus(-true).mean() + (functional.softplus(random) * (groups[rows] != groups[others])).mean()
        )

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        matcher = Matcher(contexts.shape[1])
    train(
        matcher.parameters(), shuffled_batches(range(len(groups)), 128, 12), loss_of, 3e-3, on_step, weight_decay=0.05
    )
    return matcher.requires_grad_(False)
