"""The loaded models: bases that all versions share, and each version's own parts on top of them."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from tripletalk.chat import selection
from tripletalk.chat.chatter import Chatter
from tripletalk.chat.quoting import Quoter
from tripletalk.chat.scenes import Scenes
from tripletalk.chat.selection import Listener, Selector
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.writer import FrameWriter
from tripletalk.core.languages.patterns import use_own_patterns
from tripletalk.core.records import Language, Weights
from tripletalk.core.settings import Settings
from tripletalk.models import question_encoder
from tripletalk.models.adapters import Purpose, find_adapter
from tripletalk.models.encoder import Encoder
from tripletalk.models.generator import Generator
from tripletalk.models.hardware import choose_hardware, limit_threads
from tripletalk.models.parts import Part, shipped_part, unpack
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
    """The pretrained models."""

    def __init__(self, settings: Settings) -> None:
        use_own_patterns(settings.patterns)
        limit_threads(settings.threads)
        self.settings, self.hardware = settings, choose_hardware(settings.device)
        self.encoder = Encoder(settings.encoder_model, self.hardware)
        self.listener = Listener(self.encoder, shipped_part(question_encoder.PART).tensors)
        self.small_talk = SmallTalk(self.encoder)
        self.scenes = Scenes(self.encoder)
        self.generator = PerLanguage(lambda language: Generator(settings.base_model(language), self.hardware))


class Version:
    """One version's weights, ready to serve. It never changes, so a request that holds it is safe from swaps."""

    def __init__(self, bases: Bases, weights: Weights) -> None:
        self.id, self.parts, self._bases = weights.version, weights.parts, bases
        # All at once: a damaged part must fail the swap, not a later reply.
        self._unpacked = {name: unpack(data) for name, data in weights.parts.items()}
        self.selector = Selector(bases.listener, self._unpacked.get(selection.PART) or shipped_part(selection.PART))
        self.speaker = PerLanguage(lambda language: self._speaker("knowledge", language))
        self.chatter = PerLanguage(self._chatter)
        self.reader = PerLanguage(lambda language: self._speaker("reader", language) if bases.settings.reader else None)
        self.quoter = PerLanguage(lambda language: Quoter(bases.scenes, language, partial(self.reader, language)))
        self.writer = PerLanguage(
            lambda language: FrameWriter(self.speaker(language), self.selector, language, bases.settings)
        )

    def adapter(self, purpose: Purpose, language: Language) -> Part | None:
        return find_adapter(self._unpacked, purpose, language, self._bases.settings.base_model(language))

    def _chatter(self, language: Language) -> Chatter:
        remembering = self._speaker("reply-memory", language) if self._bases.settings.reply_memory else None
        return Chatter(remembering or self._speaker("small-talk", language), self._bases.small_talk, language)

    def _speaker(self, purpose: Purpose, language: Language) -> Speaker | None:
        part = self.adapter(purpose, language)
        if part is None or part.about.get("withheld"):
            return None
        return Speaker(self._bases.generator(language), part.tensors)
