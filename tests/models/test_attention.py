import random

import torch
from torch.nn import functional

from tripletalk.models.attention import Attention


def test_sequences_side_by_side_attend_as_they_do_in_one_row():
    chance = random.Random(0)
    torch.manual_seed(0)
    for count in (1, 2, 12, 30):
        earlier = [chance.choice((owner, owner, -1)) for owner in range(count) for _ in range(chance.randint(0, 20))]
        new = [owner for owner in range(count) for _ in range(chance.randint(1, 9))]
        owners = torch.tensor(earlier + new)
        visible = (owners[-len(new) :, None] == owners).tril(len(earlier))
        queries, keys, values = (torch.randn(2, size, 4) for size in (len(new) + 3, len(owners), len(owners)))
        attended = Attention(visible, 2, torch.zeros(len(new) + 3, 8), exact=True)(queries, keys, values)
        plain = functional.scaled_dot_product_attention(queries[:, : len(new)], keys, values, visible)
        assert torch.allclose(attended[: len(new)], plain.transpose(0, 1).flatten(1), atol=1e-5)
