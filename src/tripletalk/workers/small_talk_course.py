"""Teaching small talk from the starter pool: to a base that has no adapter for it, and with a memory of replies."""

from collections.abc import Callable

from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.records import Language
from tripletalk.models.adapters import Purpose, stamp
from tripletalk.models.parts import Part
from tripletalk.models.reply_memory import MemoryShape, tune_with_memory
from tripletalk.models.tuning import FIRST_RATE, tune

_MEMORY_EPOCHS = 2


def teach_small_talk(
    purpose: Purpose, active: Version, bases: Bases, language: Language, on_step: Callable[[float, float], None]
) -> Part:
    generator, pairs = bases.generator(language), list(training_pairs(language))
    exchanges = [generator.exchange(*pair) for pair in pairs]
    if purpose == "small-talk":
        return Part(tune(generator, generator.new_adapter(), exchanges, FIRST_RATE, on_step), stamp(generator.name))
    plain = active.adapter("small-talk", language)
    start = generator.extended(plain.tensors if plain else {}, bases.encoder.width)
    messages, replies = (bases.encoder.vectors(texts) for texts in zip(*pairs, strict=True))
    rate = FIRST_RATE / 3 if plain else FIRST_RATE
    tuned = tune_with_memory(
        generator, start, exchanges, messages, replies, MemoryShape(), _MEMORY_EPOCHS, rate, on_step
    )
    return Part(tuned, stamp(generator.name))
