"""Rebuilding the context of a reply that came without one."""

import re
from collections.abc import Sequence

from torch import Tensor, from_numpy

from tripletalk.chat.asking import asking_part, with_stand_in
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.masking import question_ending
from tripletalk.chat.mentions import find_mentions, masked
from tripletalk.chat.rarity import is_listed
from tripletalk.chat.selection import Listener
from tripletalk.core.frames import SLOT
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Language
from tripletalk.core.text import words_of
from tripletalk.models import matcher
from tripletalk.models.parts import shipped_part
from tripletalk.store.store import Store

_SIMILAR_REPLIES = 50
# A logit: about 90% sure.
_FITS = 2.2


def matcher_inputs(texts: Sequence[str], listener: Listener, language: Language) -> Tensor:
    """Vectors of masked contexts or of frames."""
    return from_numpy(listener.embed([SLOT.sub("", with_stand_in(text, profile_of(language))) for text in texts]))


class Contexts:
    def __init__(self, store: Store, catalogue: Catalogue, listener: Listener, language: Language) -> None:
        self._store, self._catalogue, self._listener, self._language = store, catalogue, listener, language
        self._profile = profile_of(language)
        self._matcher = matcher.Matcher(listener.encoder.width).requires_grad_(False)
        self._matcher.load_state_dict(shipped_part(matcher.PART).tensors)
        self._usable: dict[str, tuple[str, Tensor] | None] = {}

    def fitting(self, frame: str) -> list[str]:
        """Of the contexts of the uploaded replies that are most like the frame, those that fit it, the best first."""
        similar = self._store.search.search("reply", SLOT.sub(" ", frame), _SIMILAR_REPLIES)
        messages = [message for message, _ in self._store.dialogues.exchanges(similar) if message]
        self._read([message for message in dict.fromkeys(messages) if message not in self._usable])
        reply = matcher_inputs([frame], self._listener, self._language)
        contexts = dict(filter(None, map(self._usable.get, messages)))
        fits = {context: self._matcher(vector[None], reply).item() for context, vector in contexts.items()}
        return sorted((context for context in fits if fits[context] > _FITS), key=fits.__getitem__, reverse=True)

    def _read(self, messages: Sequence[str]) -> None:
        self._usable |= dict.fromkeys(messages)
        asking = {message: self._asking(message) for message in messages}
        plain = {message: context for message, context in asking.items() if self._is_impersonal(context)}
        for (message, context), heard in zip(
            plain.items(), self._listener.hear(list(plain.values()), self._language), strict=True
        ):
            if heard.names_something <= 0:
                self._usable[message] = context, from_numpy(heard.vector)

    def _asking(self, message: str) -> str:
        names = [mention for mention in find_mentions(message, self._catalogue) if mention.is_strong]
        return question_ending(asking_part(masked(message, names[:1]), self._profile))

    def _is_impersonal(self, context: str) -> bool:
        """No number, address, name, rare word or sensitive word reaches the weights from someone's message."""
        text = SLOT.sub(" ", context)
        if re.search(r"[\d@]|[a-z,] (?!I\b)[A-Z]", text) or self._profile.finder("sensitive_words").search(text):
            return False
        return all(is_listed(word.text) for word in words_of(text))
