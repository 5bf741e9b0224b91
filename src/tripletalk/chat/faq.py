"""Matching messages against the FAQs as they are stored right now."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import torch

from tripletalk.chat.faq_index import FaqIndex
from tripletalk.chat.faq_part import PART, Learned, Opinion
from tripletalk.chat.faq_ranking import FaqMatch, FaqRanker
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.word_classes import learn_word_classes
from tripletalk.core.records import Language
from tripletalk.models.encoder import Encoded, Encoder
from tripletalk.store.protocols import Knowledge, TextSearch

__all__ = ["PART", "FaqMatch", "FaqMatcher"]

# Counts of questions to encode: while a request waits after a write, for each message until the background
# thread is done, and in one step of that thread.
_AT_ONCE = 600
_PER_MESSAGE = 16
_PER_STEP = 64
_ENTRIES_SEARCHED = 4
_NAMES_READ = 3000


class FaqMatcher:
    """Thread-safe. A write is seen by the very next match, and only its new questions are encoded."""

    def __init__(
        self,
        encoder: Encoder,
        small_talk: SmallTalk,
        knowledge: Knowledge,
        search: TextSearch,
        word_classes: bool = False,
    ) -> None:
        self._encoder, self._small_talk, self._knowledge, self._search = encoder, small_talk, knowledge, search
        self._word_classes = word_classes
        self._lock = threading.Lock()
        self._revision: int | None = None
        self._ranker: FaqRanker | None = None
        self._filling: threading.Thread | None = None
        self._opinion = lru_cache(maxsize=2)(self._read_opinion)

    def match(self, message: str, encoded: Encoded, language: Language, part: bytes | None = None) -> FaqMatch | None:
        """The best entry, or None if there are no FAQs. `part` is the version's `PART`."""
        if not (ranker := self.ranker()):
            return None
        if (mended := ranker.speller.mend(message)) != message:
            message, encoded = mended, self._encoder.encode([mended])[0]
        if not ranker.index.encoded.all():
            self._encode(ranker.index, self._candidates(ranker.index, message))
        return ranker.match(message, encoded, language, self._opinion(ranker, part))

    def prepare(self, part: bytes | None = None, wait: bool = False) -> None:
        """Do now what the next match would have to. With `wait`, return only when every question is encoded."""
        if ranker := self.ranker():
            self._opinion(ranker, part)
        if wait and self._filling:
            self._filling.join()

    def ranker(self) -> FaqRanker | None:
        """For the FAQs as they are now."""
        with self._lock:
            revision = self._knowledge.faq_revision()
            if revision != self._revision:
                self._rebuild()
                self._revision = revision
            return self._ranker

    def _rebuild(self) -> None:
        self._opinion.cache_clear()
        if not (faqs := self._knowledge.faqs()):
            self._ranker = None
            return
        ranker = FaqRanker(faqs, self._encoder.width, self._small_talk)
        if self._ranker:
            ranker.index.fill_from(self._ranker.index.known_vectors())
        self._ranker = ranker
        missing = ranker.index.missing()
        if len(missing) <= _AT_ONCE:
            self._complete(ranker)
        else:
            self._encode(ranker.index, missing[: _AT_ONCE // 2])
            self._filling = threading.Thread(target=self._complete_in_steps, args=(ranker,), name="faq-vectors")
            self._filling.start()

    def _complete_in_steps(self, ranker: FaqRanker) -> None:
        """Stops at the next write, or when the process is ending: torch aborts if a daemon thread is cut off."""
        while self._ranker is ranker and threading.main_thread().is_alive():
            if len(missing := ranker.index.missing()) <= _PER_STEP:
                return self._complete(ranker)
            self._encode(ranker.index, missing[:_PER_STEP])

    def _complete(self, ranker: FaqRanker) -> None:
        self._encode(ranker.index, ranker.index.missing())
        ranker.calibrate()
        if self._word_classes:
            names = sorted({name.text for name in self._knowledge.names_starting([""], _NAMES_READ)})
            ranker.word_classes = learn_word_classes(ranker.index.questions, names)

    def _candidates(self, index: FaqIndex, message: str) -> list[int]:
        """Questions to encode ahead of their turn: the nearest in wording, those of the text search's entries first."""
        found = set(self._search.search("faq", message, _ENTRIES_SEARCHED))
        favoured = torch.tensor([faq.id in found for faq in index.faqs])[index.owners]
        rows = (index.wording_of(message) * (1 + favoured)).topk(_PER_MESSAGE).indices
        return rows[~index.encoded[rows]].tolist()

    def _encode(self, index: FaqIndex, rows: Sequence[int]) -> None:
        index.fill(rows, self._encoder.vectors([index.questions[row] for row in rows]))

    def _read_opinion(self, ranker: FaqRanker, part: bytes | None) -> Opinion | None:
        learned = Learned.from_bytes(part) if part else None
        usable = learned and learned.head and learned.encoder == self._encoder.name
        return Opinion(learned, ranker.index.faqs) if learned and usable else None
