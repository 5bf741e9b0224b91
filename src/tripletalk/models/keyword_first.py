"""Writing outwards from a keyword: the words before it backwards, then the rest forwards.

The prompt ends with `turn` and the keyword, and the reply writes `turn` again when it reaches the start.
"""

from collections.abc import Sequence

from torch import Tensor

from tripletalk.models.generator import Cues, Exchange
from tripletalk.models.vocabulary import Vocabulary

_REPEAT_PENALTY = 2.0
_LONGEST_STUTTER = 4


def outwards(reply: Sequence[int], keyword: int, vocabulary: Vocabulary) -> list[int]:
    """The tokens in the order of writing. They must hold the keyword."""
    place = reply.index(keyword)
    return [*reversed(reply[:place]), vocabulary.turn, *reply[place + 1 :]]


def prompted(prompt: list[int], keyword: int, guide: Tensor, vocabulary: Vocabulary) -> tuple[list[int], Cues]:
    return [*prompt, vocabulary.turn, keyword], Cues([len(prompt)], guide[None])


def reordered(exchange: Exchange, keyword: int, guide: Tensor, vocabulary: Vocabulary) -> Exchange:
    prompt, cues = prompted(exchange.prompt, keyword, guide, vocabulary)
    return Exchange(prompt, outwards(exchange.reply, keyword, vocabulary), cues)


def repeats(reply: list[int], vocabulary: Vocabulary) -> dict[int, float]:
    """Penalties for the last token, and for whatever followed the last two before, in this direction."""
    own = reply[reply.index(vocabulary.turn) + 1 :] if vocabulary.turn in reply else reply
    looping = (own[i + 2] for i in range(len(own) - 2) if own[i : i + 2] == own[-2:])
    return dict.fromkeys((*looping, *own[-1:]), _REPEAT_PENALTY)


def restored(prompt: list[int], reply: list[int], vocabulary: Vocabulary) -> list[int]:
    """The reply in reading order, without words that were written twice running."""
    place = [*reply, vocabulary.turn].index(vocabulary.turn)
    tokens: list[int] = []
    for token in (*reversed(reply[:place]), prompt[-1], *reply[place + 1 :]):
        tokens.append(token)
        for length in range(1, _LONGEST_STUTTER + 1):
            doubled = tokens[-2 * length :]
            in_prompt = any(prompt[i : i + len(doubled)] == doubled for i in range(len(prompt)))
            if doubled == tokens[-length:] * 2 and not in_prompt:
                del tokens[-length:]
    return tokens
