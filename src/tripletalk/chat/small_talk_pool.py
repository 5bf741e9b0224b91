"""The starter pool of small talk that ships in the package."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tripletalk.core.records import Language


class Topic(NamedTuple):
    """Any of `replies` fits any of `messages`."""

    messages: list[str]
    replies: list[str]


class Pool(NamedTuple):
    """`neutral` replies fit any small talk, `phrases` may also be said, and `requests` are not small talk."""

    topics: list[Topic]
    neutral: list[str]
    phrases: list[str]
    requests: list[str]

    @property
    def messages(self) -> list[str]:
        return [message for topic in self.topics for message in topic.messages]

    @property
    def replies(self) -> list[str]:
        return [reply for topic in self.topics for reply in topic.replies]

    @property
    def words(self) -> frozenset[str]:
        """As written. The filter lets no other through."""
        return frozenset(word for reply in (*self.replies, *self.neutral, *self.phrases) for word in reply.split())


@cache
def pool_of(language: Language) -> Pool:
    path = Path(__file__).with_name("small_talk_data") / f"{language}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    topics = [Topic(**table) for table in tables.values() if isinstance(table, dict)]
    return Pool(topics, tables["neutral"], tables["phrases"], tables["requests"])
