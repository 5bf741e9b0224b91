"""The bot that the service talks to: it follows the active version, and swaps between requests."""

import gc
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from itertools import repeat
from operator import call

from tripletalk.chat import faq
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.errors import NotFound, TripletalkError, Unavailable
from tripletalk.core.languages.profile import language_of
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.records import LANGUAGES, Language, Message, Reply
from tripletalk.core.settings import Settings
from tripletalk.models.hub import model_folder
from tripletalk.models.memory import limit_caches, release_free_memory
from tripletalk.models.parts import DamagedPart
from tripletalk.store.store import Store
from tripletalk.store.versions import DamagedVersion

logger = logging.getLogger(__name__)

_WARMING_SECONDS = 1.0
_ATTRIBUTES_WARMED = 1000


class Bot:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._loaded: tuple[Bases, Responder] | None = None
        # The active version, and two that an admin compares.
        self._prepared = lru_cache(maxsize=3)(self._prepare)
        self._swapping = threading.Lock()
        self._warmed: tuple[int, int] | None = None

    def load(self) -> None:
        """Download what is missing, and load the languages that the stored attributes are in. Others load on demand."""
        for language in LANGUAGES:
            model_folder(self._settings.base_model(language))
        limit_caches()
        bases = Bases(self._settings)
        self._loaded = bases, Responder(self._store, bases)
        with ThreadPoolExecutor(2) as threads:  # nothing else needs the cores yet
            spoken, version = self._warm(threads.map), self._active()
        if self._settings.auto_update and any(version.adapter("knowledge", language) is None for language in spoken):
            self._store.updates.request()
        gc.freeze()  # a full collection over all that has been imported would stall a reply
        threading.Thread(target=self._keep_warm, name="warming").start()

    def reply(self, messages: Sequence[Message], version: int | None = None) -> Reply:
        """Answer the last message. The version is chosen once, so a swap cannot change a reply midway."""
        if self._loaded is None:
            raise Unavailable("The models are still loading.")
        return self._loaded[1].reply(messages, self._active() if version is None else self._version(version))

    def _keep_warm(self) -> None:
        """Not a daemon, because torch aborts if one is cut off. It ends with the main thread."""
        while threading.main_thread().is_alive():
            with suppress(TripletalkError):
                self._warm()
                self._index_descriptions()
            release_free_memory()
            threading.main_thread().join(_WARMING_SECONDS)

    def _index_descriptions(self) -> None:
        assert self._loaded
        responder = self._loaded[1]
        while threading.main_thread().is_alive() and not responder.needs.catch_up(responder.lookup().catalogue):
            self._warm()

    def _warm(self, each: Callable[..., Iterable[object]] = map) -> set[Language]:
        """Do what the first message after a write or a swap would otherwise wait for. Returns the languages readied."""
        assert self._loaded
        bases, responder = self._loaded
        version, catalogue = self._active(), responder.lookup().catalogue
        if self._warmed == (version.id, catalogue.revision):
            return set()
        spoken: set[Language] = {language_of(name) for name in catalogue.attributes if not is_description(name)}
        for language in spoken:
            names = [name for name in catalogue.attributes if language_of(name) == language][:_ATTRIBUTES_WARMED]
            cards = partial(bases.listener.cards.of, [catalogue.option(name) for name in names])
            list(each(call, (cards, version.writer, bases.small_talk.pool_vectors), repeat(language)))
        responder.faqs.prepare(version.parts.get(faq.PART))
        self._warmed = version.id, catalogue.revision
        return spoken

    def _active(self) -> Version:
        """A damaged version is withdrawn, which makes its nearest sound ancestor the active one."""
        while active := self._store.versions.active_id():
            try:
                return self._version(active)
            except DamagedPart as error:
                self._store.versions.withdraw(active, str(error))
            except (DamagedVersion, NotFound) as error:
                logger.error("Version %d cannot be used: %s", active, error)
                if self._store.versions.active_id() == active:
                    raise
        return self._version(0)

    def _version(self, version: int) -> Version:
        with self._swapping:
            return self._prepared(version)

    def _prepare(self, version: int) -> Version:
        assert self._loaded
        gc.collect()  # a dropped version refers to itself, and would linger
        return Version(self._loaded[0], self._store.versions.weights(version))
