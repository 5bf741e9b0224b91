"""The loaded models: bases that all versions share, and each version's own parts on top of them."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

import transformers

from tripletalk.chat import selection
from tripletalk.chat.descriptions import Reader
from tripletalk.chat.selection import Listener, Selector
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.writer import FrameWriter
from tripletalk.core.records import Language, Weights
from tripletalk.core.settings import Settings
from tripletalk.models import question_encoder
from tripletalk.models.adapters import Purpose, adapter_name, fits
from tripletalk.models.encoder import Encoder
from tripletalk.models.generator import Generator
from tripletalk.models.hardware import choose_hardware, limit_threads
from tripletalk.models.parts import Part, find_part, shipped_part, unpack
from tripletalk.models.speaker import Speaker

Loaded = TypeVar("Loaded")


class PerLanguage(Generic[Loaded]):
    """Loads a language's model once, when it is first needed, without holding up the other language."""

    def __init__(self, load: Callable[[Language], Loaded]) -> None:
        self._load = load
        self._loaded: dict[Language, Loaded] = {}
        self._locks: dict[Language, threading.Lock] = {}

    def __call__(self, language: Language) -> Loaded:
        with self._locks.setdefault(language, threading.Lock()):
            if language not in self._loaded:
                self._loaded[language] = self._load(language)
            return self._loaded[language]


class Bases:
    """The pretrained models. An update loads them `trainable`."""

    def __init__(self, settings: Settings, trainable: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        limit_threads(settings.threads)
        self.settings, self.hardware = settings, choose_hardware(settings.device)
        self.encoder = Encoder(settings.encoder_model, self.hardware, trainable)
        self.listener = Listener(self.encoder, shipped_part(question_encoder.PART).tensors)
        self.small_talk = SmallTalk(self.encoder)
        self.reader = Reader(self.encoder)
        self.generator = PerLanguage(
            lambda language: Generator(settings.base_model(language), self.hardware, trainable)
        )


class Version:
    """One version's weights, ready to serve. It never changes, so a request that holds it is safe from swaps."""

    def __init__(self, bases: Bases, weights: Weights) -> None:
        self.id, self.parts, self._bases = weights.version, weights.parts, bases
        for data in weights.parts.values():
            unpack(data)  # A damaged part must fail the swap, not a later reply.
        self.selector = Selector(bases.listener, find_part(selection.PART, weights.parts))
        self.speaker = PerLanguage(lambda language: self._speaker("knowledge", language))
        self.chatter = PerLanguage(lambda language: self._speaker("small-talk", language))
        self.writer = PerLanguage(
            lambda language: FrameWriter(self.speaker(language), language, bases.settings.reply_cache)
        )

    def adapter(self, purpose: Purpose, language: Language) -> Part | None:
        """The version's own if it was trained on the base in use, else the shipped one if that was."""
        base, name = self._bases.settings.base_model(language), adapter_name(purpose, language)
        return next((part for parts in (self.parts, {}) if fits(part := find_part(name, parts), base)), None)

    def _speaker(self, purpose: Purpose, language: Language) -> Speaker | None:
        part = self.adapter(purpose, language)
        return part and Speaker(self._bases.generator(language), part.tensors)
