"""Retrieval: a sentence of unpaired text that states stored facts becomes a reply, and its context is rebuilt."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle, islice, product

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.descriptions import sentences_of
from tripletalk.chat.mentions import find_mentions
from tripletalk.chat.selection import Listener
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.chat.verifier import verified
from tripletalk.core.frames import topics_of
from tripletalk.core.languages.profile import readable
from tripletalk.core.records import Fact, Language
from tripletalk.core.updates import Example
from tripletalk.core.values import truth_of
from tripletalk.store.store import Store
from tripletalk.workers.strategies.contexts import Contexts
from tripletalk.workers.strategies.supported import supported_example
from tripletalk.workers.strategies.template import TemplateDialogues

_MOST_SENTENCES = 4000
_MOST_READINGS = 8
_LONGEST_SENTENCE = 400
_CONTEXTS_USED = 6


class Retriever:
    def __init__(self, store: Store, catalogue: Catalogue, listener: Listener, language: Language, seed: int) -> None:
        self._catalogue, self._language, self._random = catalogue, language, random.Random(seed)
        self._contexts = cache(Contexts(store, catalogue, listener, language).fitting)
        self._templates = TemplateDialogues(language, seed)
        self._flags = [
            name for name, a in catalogue.attributes.items() if a.samples and truth_of(a.samples[0]) is not None
        ]

    def replies(self, passages: Sequence[str], most: int) -> list[Example]:
        """Shuffled, and still without questions."""
        sentences = [s for passage in passages for s in sentences_of(passage) if len(s) <= _LONGEST_SENTENCE]
        self._random.shuffle(sentences)
        return list(islice(filter(None, map(self._reply, sentences[:_MOST_SENTENCES])), most))

    def examples(self, replies: Sequence[Example], count: int) -> list[Example]:
        """The replies in turn, each time with another context. Where none fits, a template asks the question."""
        examples = []
        for reply in islice(cycle(replies), count):
            topics, contexts = topics_of(reply.facts), self._contexts(reply.reply)[:_CONTEXTS_USED]
            question = self._random.choice([*contexts, ""]) or self._templates.question(topics)
            if frame := verified(reply.reply, topics, self._language, question):
                examples.append(replace(reply, question=question, reply=frame))
        return examples

    def _reply(self, sentence: str) -> Example | None:
        readings = islice(self._stated_facts(sentence), _MOST_READINGS)
        found = filter(None, (supported_example("", sentence, facts, "retrieval") for facts in readings))
        return max(found, key=lambda example: len(topics_of(example.facts)), default=None)

    def _stated_facts(self, sentence: str) -> Iterator[list[Fact]]:
        """Each way to read the sentence: a value may belong to several attributes, and a flag may be either way."""
        mentions = find_mentions(sentence, self._catalogue, values=True)
        stated = {key for mention in mentions for key, _ in mention.uses}
        # A name that owns none of the values is someone else, and its clause is cut.
        owners = (m for m in mentions if any(not stated or stated & self._catalogue.value_keys(e) for e in m.entities))
        subject = next((sentence[m.start : m.end] for m in owners if not m.uses), "")
        choices = [[Fact(subject, name, sentence[m.start : m.end]) for _, name in m.uses] for m in mentions if m.uses]
        said = terms_of(sentence)
        for flag in self._flags:
            if coverage(terms_of(readable(flag)), said) > 0.99:
                choices.append([Fact(subject, flag, "yes"), Fact(subject, flag, "no")])
        return map(list, product(*choices)) if choices else iter(())
