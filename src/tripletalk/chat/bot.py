"""The bot that the service talks to: it follows the active version, and swaps between requests."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache

from safetensors import SafetensorError

from tripletalk.chat import faq
from tripletalk.chat.runtime import Bases, Version
from tripletalk.chat.turn import Responder
from tripletalk.core.errors import Unavailable
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import LANGUAGES, Language, Message, Reply
from tripletalk.core.settings import Settings
from tripletalk.models.hub import model_folder
from tripletalk.store.store import Store
from tripletalk.store.versions import DamagedVersion

logger = logging.getLogger(__name__)


class Bot:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._loaded: tuple[Bases, Responder] | None = None
        # The active version, and two that an admin compares.
        self._prepared = lru_cache(maxsize=3)(self._prepare)
        self._swapping = threading.Lock()

    def load(self) -> None:
        """Download what is missing, and load the languages that the stored attributes are in. Others load on demand."""
        for language in LANGUAGES:
            model_folder(self._settings.base_model(language))
        bases = Bases(self._settings)
        responder = Responder(self._store, bases)
        self._loaded = bases, responder
        version, catalogue = self._active(), responder.lookup().catalogue
        spoken: set[Language] = {language_of(name) for name in catalogue.attributes}
        for language in spoken or ("en",):
            bases.listener.cards.bank(language)
            bases.small_talk.pool_vectors(language)
            version.writer(language)
        responder.faqs.prepare(version.parts.get(faq.PART))
        if self._settings.auto_update and any(version.adapter("knowledge", language) is None for language in spoken):
            self._store.updates.request()

    def reply(self, messages: Sequence[Message], version: int | None = None) -> Reply:
        """Answer the last message. The version is chosen once, so a swap cannot change a reply midway."""
        if self._loaded is None:
            raise Unavailable("The models are still loading.")
        return self._loaded[1].reply(messages, self._active() if version is None else self._version(version))

    def _active(self) -> Version:
        """A damaged version is withdrawn, which makes its nearest sound ancestor the active one."""
        while True:
            active = self._store.versions.active_id()
            try:
                return self._version(active)
            except DamagedVersion as error:
                logger.error("Version %d is damaged: %s", active, error)
            except (SafetensorError, KeyError, RuntimeError) as error:
                if not active:
                    raise
                self._store.versions.withdraw(active, f"Its weights could not be loaded: {error}")

    def _version(self, version: int) -> Version:
        with self._swapping:
            return self._prepared(version)

    def _prepare(self, version: int) -> Version:
        assert self._loaded
        return Version(self._loaded[0], self._store.versions.weights(version))
