"""Examples as the generator trains on them: all left to right, and some keyword-first too."""

from collections.abc import Sequence

from tripletalk.chat.requests import keyword_for
from tripletalk.chat.selection import Selector
from tripletalk.core.frames import VALUE_SLOTS, prompt_of, topics_of
from tripletalk.core.updates import Example
from tripletalk.models.generator import Exchange, Generator
from tripletalk.models.keyword_first import reordered
from tripletalk.models.speaker import token_of

_KEYWORD_FIRST_EVERY = 6


def guide_width(selector: Selector) -> int:
    return 2 * selector.listener.encoder.width


def exchanges_of(examples: Sequence[Example], generator: Generator) -> list[Exchange]:
    return [generator.exchange(prompt_of(example.facts, example.question), example.reply) for example in examples]


def lessons_of(examples: Sequence[Example], generator: Generator, selector: Selector) -> list[Exchange]:
    """One for each example, in order, then the keyword-first ones. The examples share a language."""
    lessons, chosen = exchanges_of(examples, generator), examples[::_KEYWORD_FIRST_EVERY]
    asked = [(example.question, [topic.label for topic in topics_of(example.facts)]) for example in chosen]
    guides = selector.guides(asked, examples[0].language)
    for example, exchange, guide in zip(chosen, lessons[::_KEYWORD_FIRST_EVERY], guides, strict=True):
        keyword = token_of(keyword_for(topics_of(example.facts)[0], VALUE_SLOTS[0]), generator.vocabulary)
        if keyword in exchange.reply:
            lessons.append(reordered(exchange, keyword, guide, generator.vocabulary))
    return lessons
