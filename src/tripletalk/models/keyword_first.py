"""Writing outwards from a keyword: the words before it backwards, then the rest forwards.

The prompt ends with `turn` and the keyword, and the reply writes `turn` again when it reaches the start.
"""

import math
from collections.abc import Sequence

from torch import Tensor

from tripletalk.models.decoding import Job
from tripletalk.models.generator import Cues, Exchange
from tripletalk.models.vocabulary import Vocabulary

_REPEAT_PENALTY = 2.0
_LONGEST_STUTTER = 4


def reordered(exchange: Exchange, keyword: int, guide: Tensor, vocabulary: Vocabulary) -> Exchange:
    """The same exchange in keyword-first order. The reply must hold the keyword."""
    place = exchange.reply.index(keyword)
    reply = [*reversed(exchange.reply[:place]), vocabulary.turn, *exchange.reply[place + 1 :]]
    return Exchange([*exchange.prompt, vocabulary.turn, keyword], reply, Cues([len(exchange.prompt)], guide[None]))


def outwards(job: Job, keywords: Sequence[int], guide: Tensor, vocabulary: Vocabulary) -> Job:
    """A job that begins at the first keyword, and cannot end before it has written every slot among them once."""
    turn, due = vocabulary.turn, set(keywords[1:]) & set(vocabulary.value_slots)

    def penalties(reply: list[int]) -> dict[int, float]:
        turned = turn in reply
        own = reply[reply.index(turn) + 1 :] if turned else reply
        # Whatever followed the last two tokens before, in this direction, would begin a loop.
        found = {own[i + 2]: _REPEAT_PENALTY for i in range(len(own) - 2) if own[i : i + 2] == own[-2:]}
        found |= dict.fromkeys(own[-1:], _REPEAT_PENALTY)
        missing = due.difference(reply)
        banned = [slot for slot in vocabulary.value_slots if slot not in missing]
        banned += [turn] if turned else []
        banned += [vocabulary.end] if missing or not turned else []
        return found | dict.fromkeys(banned, math.inf)

    prompt, cues = [*job.prompt, turn, keywords[0]], Cues([len(job.prompt)], guide[None])
    return Job(prompt, job.voice, job.words, cues=cues, penalties=penalties)


def restored(job: Job, vocabulary: Vocabulary) -> list[int]:
    """The reply in reading order, without words that were written twice running."""
    place = [*job.reply, vocabulary.turn].index(vocabulary.turn)
    tokens: list[int] = []
    for token in (*reversed(job.reply[:place]), job.prompt[-1], *job.reply[place + 1 :]):
        tokens.append(token)
        for length in range(1, _LONGEST_STUTTER + 1):
            doubled = tokens[-2 * length :]
            in_prompt = any(job.prompt[i : i + len(doubled)] == doubled for i in range(len(job.prompt)))
            if doubled == tokens[-length:] * 2 and not in_prompt:
                del tokens[-length:]
    return tokens
