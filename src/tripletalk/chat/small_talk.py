"""Recognising small talk, checking a generated reply to it, and answering from the pool."""

import torch
from torch import Tensor

from tripletalk.chat.small_talk_filter import is_safe, opens_like
from tripletalk.chat.small_talk_pool import Topic, pool_of
from tripletalk.core.records import LANGUAGES, Language
from tripletalk.models import small_talk_head
from tripletalk.models.encoder import Encoder
from tripletalk.models.parts import find_shipped

# Cosines to the nearest pool message: above the first it is on that topic, below the second on none.
_SAME_TOPIC = 0.8
_NO_TOPIC = 0.6
_TOPIC_MARGIN = 0.05


class SmallTalk:
    """Thread-safe. Each `vector` is the encoder's, without an adapter, for the user's message."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors: dict[Language, Tensor] = {}
        self._requests: dict[Language, list[tuple[str, Tensor]]] = {}
        shipped = find_shipped(small_talk_head.PART)
        self._head = shipped.tensors if shipped and shipped.about["encoder"] == encoder.name else self._head_from_pool()

    def probability(self, vector: Tensor) -> float:
        """That the message is small talk rather than a request for information or action."""
        return small_talk_head.probability(self._head, vector).item()

    def accepts(self, reply: str, vector: Tensor, language: Language) -> bool:
        """Whether a generated reply is safe and fits: "Of course!" is harmless, but not after "Are you human?"."""
        if not is_safe(reply, language):
            return False
        pool = pool_of(language)
        nearness, topics = self._nearest_topics(vector, language)
        fitting = [reply for topic in topics for reply in topic.replies]
        return opens_like(reply, fitting if nearness >= _SAME_TOPIC else fitting + pool.neutral + pool.phrases)

    def replies_near(self, vector: Tensor, language: Language) -> list[str]:
        """The pool's replies to the nearest message, or ones that fit any."""
        nearness, topics = self._nearest_topics(vector, language)
        return topics[0].replies if nearness >= _NO_TOPIC else pool_of(language).neutral

    def pool_vectors(self, language: Language) -> Tensor:
        """[messages, width], in the pool's order. The first call for a language takes about a second."""
        if language not in self._vectors:
            self._vectors[language] = self._encoder.vectors(pool_of(language).messages)
        return self._vectors[language]

    def everyday_requests(self, language: Language) -> list[tuple[str, Tensor]]:
        """A sample of the pool's requests, with their vectors."""
        if language not in self._requests:
            texts = pool_of(language).requests[::4]
            self._requests[language] = list(zip(texts, self._encoder.vectors(texts), strict=True))
        return self._requests[language]

    def _nearest_topics(self, vector: Tensor, language: Language) -> tuple[float, list[Topic]]:
        """The best cosine, and the topics that come close to it, best first."""
        topics = [topic for topic in pool_of(language).topics for _ in topic.messages]
        cosines, rows = (values.tolist() for values in (self.pool_vectors(language) @ vector).topk(5))
        close = [topics[row] for cosine, row in zip(cosines, rows, strict=True) if cosine >= cosines[0] - _TOPIC_MARGIN]
        return cosines[0], close

    def _head_from_pool(self) -> small_talk_head.Head:
        """The shipped head reads one encoder's vectors. Any other encoder gets a head from the pool alone."""
        chat = torch.cat([self.pool_vectors(language) for language in LANGUAGES])
        requests = self._encoder.vectors([text for language in LANGUAGES for text in pool_of(language).requests])
        vectors = torch.cat([chat, requests.repeat(len(chat) // len(requests), 1)])
        return small_talk_head.fit_head(vectors, torch.arange(len(vectors)) < len(chat))
