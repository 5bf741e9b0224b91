"""Hands messages to the bot, a bounded number at a time, and keeps the record."""

import logging
import time
from collections.abc import Sequence
from typing import Protocol

from anyio import CapacityLimiter, to_thread

from tripletalk.core.errors import Unavailable
from tripletalk.core.records import Message, Reply
from tripletalk.service.metrics import Metrics
from tripletalk.service.places import Places
from tripletalk.store.store import Store

log = logging.getLogger(__name__)

HISTORY_MESSAGES = 40
REPLY_THREADS = 16


class Replier(Protocol):
    def reply(self, messages: Sequence[Message], version: int | None = None) -> Reply: ...


class Chats:
    """`bot` is None until its models are loaded."""

    def __init__(self, store: Store, metrics: Metrics, max_concurrent: int, bot: Replier | None) -> None:
        self.bot = bot
        self._store = store
        self._metrics = metrics
        self._places = Places(max_concurrent)
        # Threads of their own, so that slow imports and exports cannot take them all.
        self._threads = CapacityLimiter(REPLY_THREADS)

    def loaded_bot(self) -> Replier:
        if self.bot is None:
            raise Unavailable("The service is still starting. Try again in a moment.")
        return self.bot

    async def answer(
        self, messages: Sequence[Message], conversation_id: str | None = None, version: int | None = None
    ) -> Reply:
        """Reply to the last message. With a `conversation_id`, its stored history comes first and the turn is kept."""
        bot = self.loaded_bot()
        started = time.perf_counter()
        with self._places.taken():
            reply = await to_thread.run_sync(self._turn, bot, messages, conversation_id, version, limiter=self._threads)
        self._metrics.count_reply(reply, time.perf_counter() - started)
        return reply

    def _turn(
        self, bot: Replier, messages: Sequence[Message], conversation_id: str | None, version: int | None
    ) -> Reply:
        history = self._store.conversations.history(conversation_id, HISTORY_MESSAGES // 2) if conversation_id else []
        reply = bot.reply([*history, *messages][-HISTORY_MESSAGES:], version)
        try:
            if conversation_id:
                self._store.conversations.record(conversation_id, messages[-1].content, reply)
            if reply.route == "unknown" and version is None:
                self._store.unanswered.record(messages[-1].content)
        except Unavailable as error:
            # A full disk must not cost the user an answer that is already there.
            log.warning("A turn was answered but not recorded: %s", error)
        return reply
