"""Replying to small talk: the generator tries, and the pool answers if the filter refuses."""

from torch import Tensor

from tripletalk.chat.masking import question_ending
from tripletalk.chat.requests import voice_for
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.core.frames import plain
from tripletalk.core.records import Language, Writer
from tripletalk.models.reply_memory import has_memory, prefixes
from tripletalk.models.speaker import Point, Request, Speaker


class Chatter:
    """One version's, in one language."""

    def __init__(self, speaker: Speaker | None, small_talk: SmallTalk, language: Language) -> None:
        self.speaker, self._small_talk, self._language = speaker, small_talk, language
        self._words = pool_of(language).words

    def reply(self, message: str, vector: Tensor) -> tuple[str, Writer]:
        replies = self._small_talk.replies_near(vector, self._language)
        voice = voice_for(message)
        if self.speaker:
            tensors = self.speaker.model.tensors
            prefix = prefixes(tensors, vector[None])[0] if has_memory(tensors) else None
            point = Point(replies[0], tuple(replies))
            said = self.speaker.say(
                Request(question_ending(plain(message)), voice, (point,), (self._words,), prefix=prefix)
            )
            if self._small_talk.accepts(said, vector, self._language):
                return said, "model"
        return replies[voice % len(replies)], "template"
