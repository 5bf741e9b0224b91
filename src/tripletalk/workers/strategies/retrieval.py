"""Retrieval: a sentence of unpaired text that states stored facts becomes a reply, and its context is rebuilt."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from tripletalk.chat.asking import asking_part
from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.descriptions import sentences_of
from tripletalk.chat.masking import question_ending
from tripletalk.chat.mentions import find_mentions, masked
from tripletalk.chat.rarity import is_listed
from tripletalk.chat.readings import Interpreter
from tripletalk.chat.selection import Selector
from tripletalk.chat.terms import coverage, terms_of
from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import SLOT, topics_of
from tripletalk.core.languages.profile import profile_of, readable
from tripletalk.core.records import Fact, Language
from tripletalk.core.text import words_of
from tripletalk.core.updates import Example
from tripletalk.core.values import truth_of
from tripletalk.store.store import Store
from tripletalk.workers.strategies.supported import supported_example
from tripletalk.workers.strategies.template import TemplateDialogues

_SIMILAR_REPLIES = 50
_MOST_SENTENCES = 4000
_MOST_READINGS = 8
_LONGEST_SENTENCE = 400


class Retriever:
    def __init__(self, store: Store, catalogue: Catalogue, selector: Selector, language: Language, seed: int) -> None:
        self._store, self._catalogue, self._language = store, catalogue, language
        self._profile, self._random = profile_of(language), random.Random(seed)
        self._interpreter = Interpreter(catalogue, selector, self._profile)
        self._templates = TemplateDialogues(language, seed)
        self._flags = [
            name for name, a in catalogue.attributes.items() if a.samples and truth_of(a.samples[0]) is not None
        ]

    def examples(self, passages: Sequence[str], count: int) -> list[Example]:
        sentences = [s for passage in passages for s in sentences_of(passage) if len(s) <= _LONGEST_SENTENCE]
        self._random.shuffle(sentences)
        found = (example for sentence in sentences[:_MOST_SENTENCES] if (example := self._example(sentence)))
        return list(islice(found, count))

    def _example(self, sentence: str) -> Example | None:
        for facts in islice(self._stated_facts(sentence), _MOST_READINGS):
            if example := supported_example("", sentence, facts, "retrieval"):
                topics = topics_of(example.facts)
                question = self._context(sentence, example) or self._templates.question(topics)
                return (
                    None
                    if fault_of(example.reply, topics, self._language, question)
                    else replace(example, question=question)
                )
        return None

    def _stated_facts(self, sentence: str) -> Iterator[list[Fact]]:
        """Each way to read the sentence: a value may belong to several attributes, and a flag may be either way."""
        mentions = find_mentions(sentence, self._catalogue, values=True)
        subject = next((sentence[m.start : m.end] for m in mentions if m.entities and not m.uses), "")
        choices = [[Fact(subject, name, sentence[m.start : m.end]) for _, name in m.uses] for m in mentions if m.uses]
        said = terms_of(sentence)
        for flag in self._flags:
            if coverage(terms_of(readable(flag)), said) > 0.99:
                choices.append([Fact(subject, flag, "yes"), Fact(subject, flag, "no")])
        return map(list, product(*choices)) if choices else iter(())

    def _context(self, sentence: str, example: Example) -> str | None:
        """Of the contexts of the most similar uploaded replies, the one that best asks for what this reply states."""
        exchanges = self._store.dialogues.exchanges(self._store.search.search("reply", sentence, _SIMILAR_REPLIES))
        contexts = [
            masked(text, [m for m in find_mentions(text, self._catalogue) if m.is_strong][:1])
            for text, _ in exchanges
            if text
        ]
        contexts = [c for c in dict.fromkeys(asking_part(c, self._profile) for c in contexts) if self._is_impersonal(c)]
        if not contexts:
            return None
        self._interpreter.hear(*contexts)
        labels = {topic.label for topic in topics_of(example.facts)}
        options = [
            self._catalogue.option(n)
            for n in self._catalogue.attributes
            if self._catalogue.label(n, self._language) in labels
        ]
        fits = {context: min(self._interpreter.scores(context, options).values(), default=0) for context in contexts}
        best = max(contexts, key=fits.__getitem__)
        return question_ending(best) if fits[best] > 0 else None

    def _is_impersonal(self, context: str) -> bool:
        """No number, address, name, rare word or sensitive word reaches the weights from someone's message."""
        text = SLOT.sub(" ", context)
        if re.search(r"[\d@]|[a-z,] (?!I\b)[A-Z]", text) or self._profile.finder("sensitive_words").search(text):
            return False
        return all(is_listed(word.text) for word in words_of(text)) and not self._interpreter.names_something(context)
