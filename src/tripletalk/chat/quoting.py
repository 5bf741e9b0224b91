"""Choosing the sentence of a description that answers a question."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch

from tripletalk.chat.answers import Worded
from tripletalk.chat.descriptions import Quote
from tripletalk.chat.scenes import Scenes
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.core.languages.patterns import substitute
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.names import short_name
from tripletalk.core.records import Attended, Language, Message
from tripletalk.core.text import has_han
from tripletalk.models.knowledge_reader import sentence_weights
from tripletalk.models.speaker import Speaker

MOST_SENTENCES = 80
# A retrieval score. Below it, "I don't know" is the better answer.
ANSWERS = 0.37
# Below this weight, the reader's choice gives way to the retrieved sentence.
_CONFIDENT = 0.5
_SHARPNESS = 10


def quoted(quotes: Sequence[Quote], profile: Profile) -> Worded:
    """One entity's sentences, word for word, after its name if they lack it."""
    text, entity = ("" if has_han(quotes[0].text) else " ").join(quote.text for quote in quotes), quotes[0].fact.entity
    if entity not in text:
        text = substitute(profile.replies["about"], entity=entity, text=text)
    return Worded(text, tuple(dict.fromkeys(quote.fact for quote in quotes)), "verbatim")


def chosen_sentence(scores: Sequence[float], weights: Sequence[float]) -> int:
    """The reader's, if it is confident of one that retrieval thinks could answer. Otherwise the retrieved one."""
    read, retrieved = (values.index(max(values)) for values in (weights, scores))
    return read if weights[read] >= _CONFIDENT and scores[read] >= min(ANSWERS, max(scores)) else retrieved


class Quoter:
    """One version's, in one language. `reader` loads the knowledge-attention reader, if there is one."""

    def __init__(self, scenes: Scenes, language: Language, reader: Callable[[], Speaker | None]) -> None:
        self._scenes, self._profile, self._reader = scenes, profile_of(language), reader

    def answer(self, question: str, quotes: Sequence[Quote], history: Sequence[Message]) -> Worded | None:
        """`question` has a pronoun for the name."""
        if not quotes or not (asked := terms_of(question)):
            return None
        nearest = set(sorted(quotes, key=lambda quote: -coverage(asked, terms_of(quote.text)))[:MOST_SENTENCES])
        quotes = [quote for quote in quotes if quote in nearest]
        name, sentences = short_name(quotes[0].fact.entity), [quote.text for quote in quotes]
        scores = self._scenes.retrieval_scores(question, name, sentences)
        if max(scores) < ANSWERS:
            return None
        if reader := self._reader():
            said = " ".join(message.content for message in history)
            scene = self._scenes.scene(reader.model.generator, question, {name: quotes[0].fact.value}, sentences, said)
            weights = sentence_weights(reader.model, [scene])[0].tolist()
        else:
            weights = (torch.tensor(scores) * _SHARPNESS).softmax(0).tolist()
        attention = tuple(Attended(text, round(weight, 3)) for text, weight in zip(sentences, weights, strict=True))
        return replace(quoted([quotes[chosen_sentence(scores, weights)]], self._profile), attention=attention)
