"""The shipped context-reply matcher."""

import random
from collections.abc import Callable
from pathlib import Path

import torch

from tripletalk.chat.selection import Listener
from tripletalk.core.frames import topics_of
from tripletalk.core.records import LANGUAGES
from tripletalk.models.matcher import fit_matcher
from tripletalk.models.parts import Part
from tripletalk.workers.shipping.generators import old_domain_examples
from tripletalk.workers.strategies.contexts import matcher_inputs
from tripletalk.workers.strategies.replay import starter_pool

_HUMAN_PAIRS, _TEMPLATE_PAIRS = 1500, 1500


def train_matcher(listener: Listener, data: Path, on_step: Callable[[float, float], None]) -> Part:
    """Prints how it does on a tenth of the human pairs, which it is not trained on."""
    contexts, replies, facts, held_out = [], [], list[frozenset[str]](), list[int]()
    for language in LANGUAGES:
        human = old_domain_examples(language, data)[:_HUMAN_PAIRS]
        examples = [*human, *starter_pool(language, _TEMPLATE_PAIRS, 0)]
        held_out += range(len(facts), len(facts) + len(human), 10)
        contexts.append(matcher_inputs([example.question for example in examples], listener, language))
        replies.append(matcher_inputs([example.reply for example in examples], listener, language))
        facts += [frozenset(topic.label for topic in topics_of(example.facts)) for example in examples]
    numbers = {labels: number for number, labels in enumerate(dict.fromkeys(facts))}
    asked, said, groups = torch.cat(contexts), torch.cat(replies), torch.tensor([numbers[labels] for labels in facts])
    kept = sorted(set(range(len(facts))) - set(held_out))
    matcher = fit_matcher(asked[kept], said[kept], groups[kept], on_step)
    chance = random.Random(0)
    others = [chance.choice([row for row in held_out if not facts[row] & facts[own]]) for own in held_out]
    wins = matcher(asked[held_out], said[held_out]) > matcher(asked[held_out], said[others])
    print(f"The true reply beats one about other facts in {wins.float().mean():.1%} of {len(held_out)} pairs.")
    return Part(matcher.state_dict(), {"encoder": listener.encoder.name})
