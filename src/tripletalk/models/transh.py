"""TransH (Wang et al., 2014): each attribute is a translation from entity to value on a plane of its own."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from tripletalk.models.training import train

_STEPS = 200
_TRIPLES_A_STEP = 256


def attribute_embeddings(triples: Sequence[tuple[str, str, str]], width: int, seed: int = 0) -> dict[str, Tensor]:
    """Each attribute's translation, at unit length. A value that is an entity's name is the same node."""
    nodes = {name: i for i, name in enumerate(dict.fromkeys(part for triple in triples for part in triple[::2]))}
    relations = {name: i for i, name in enumerate(dict.fromkeys(triple[1] for triple in triples))}
    edges = torch.tensor([(nodes[entity], relations[attribute], nodes[value]) for entity, attribute, value in triples])
    chance = torch.Generator().manual_seed(seed)
    points, shifts, normals = (
        (torch.randn(count, width, generator=chance) / width).requires_grad_()
        for count in (len(nodes), len(relations), len(relations))
    )

    def distance(heads: Tensor, kinds: Tensor, tails: Tensor) -> Tensor:
        normal, gap = functional.normalize(normals[kinds], dim=1), points[heads] - points[tails]
        return (gap - (gap * normal).sum(1, keepdim=True) * normal + shifts[kinds]).square().sum(1)

    def loss_of(rows: Tensor) -> Tensor:
        heads, kinds, tails = edges[rows].T
        strangers = torch.randint(len(nodes), tails.shape, generator=chance)
        return functional.relu(1 + distance(heads, kinds, tails) - distance(heads, kinds, strangers)).mean()

    batches = list(torch.randint(len(edges), (_STEPS, _TRIPLES_A_STEP), generator=chance))
    train([points, shifts, normals], batches, loss_of, rate=0.03)
    return {name: functional.normalize(shifts[index].detach(), dim=0) for name, index in relations.items()}
