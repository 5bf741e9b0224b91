"""One new domain of the experiment: its stores, its human dialogues, and how a version scores on them."""

import random
import statistics
import tempfile
from functools import cache, cached_property

from metrics import bleu, distinct, keywords, words
from sets import human_examples, read_facts, read_passages

from tripletalk.chat.masking import mask
from tripletalk.chat.requests import request_for
from tripletalk.chat.verifier import verified
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, fill, topics_of
from tripletalk.core.languages.wordings import label_of
from tripletalk.core.names import short_name
from tripletalk.core.settings import Settings
from tripletalk.core.updates import Example
from tripletalk.evaluation.frames import pairs_of
from tripletalk.models.speaker import Request
from tripletalk.store.records import Dialogue, Passage, WriteOptions
from tripletalk.store.store import open_store
from tripletalk.workers.material import gather
from tripletalk.workers.shipping.corpora import OLD_DOMAINS, read_dialogues

DOMAINS = {"sgd-restaurants": "en", "sgd-music": "en", "kdconv-music": "zh", "kdconv-travel": "zh"}
SCORED, OLD_SCORED, WRITTEN = 160, 96, 64
UPLOADED_DIALOGUES = 1200


def some(items, count):
    return random.Random(0).sample(items, min(count, len(items)))


def make_store(facts, passages, dialogues):
    """With its material. The folder goes when the store does."""
    folder = tempfile.TemporaryDirectory()
    store = open_store(Settings(data=folder.name, auto_update=False, database_url=None, elasticsearch_url=None))
    store.folder = folder
    store.add(WriteOptions(mode="add"), facts, [], [Passage(text, "default") for text in passages], dialogues)
    return store, gather(store)


@cache
def old_domain(data, language):
    """The dialogues that are uploaded for replay and as contexts, and the test examples."""
    folder = data / OLD_DOMAINS[language]
    dialogues = some(read_dialogues(folder / "train.jsonl.gz"), UPLOADED_DIALOGUES)
    tests = some(human_examples(folder, "test", language), OLD_SCORED)
    return [Dialogue(tuple(messages), "default") for messages in dialogues], tests


class Domain:
    def __init__(self, data, name):
        self.name, self.language, folder = name, DOMAINS[name], data / name
        self.facts, self.passages = read_facts(folder), read_passages(folder)
        self.human = human_examples(folder, "train", self.language)
        self.tests = some(human_examples(folder, "test", self.language), SCORED)
        self.uploaded, self.old_tests = old_domain(data, self.language)

    @cached_property
    def triples(self):
        return make_store(self.facts, [], self.uploaded)

    @cached_property
    def with_passages(self):
        return make_store(self.facts, self.passages, self.uploaded)

    @cached_property
    def _samples(self):
        old = [fact for dialogue in self.uploaded for message in dialogue.messages for fact in message.facts]
        samples = {}
        for fact in (*self.facts, *old):
            if len(fact.value) <= 24:
                samples.setdefault(label_of(fact.attribute, self.language), []).append(fact)
        return samples

    def fillers(self, example):
        """A stored name and values for the example's slots, always the same ones."""
        chance = random.Random(example.facts + example.question)
        anything = next(iter(self._samples.values()))
        facts = [chance.choice(self._samples.get(topic.label, anything)) for topic in topics_of(example.facts)]
        values = dict(zip(VALUE_SLOTS, (fact.value for fact in facts), strict=False))
        return dict.fromkeys(VALUE_SLOTS, "") | values | {ENTITY_SLOT: short_name(facts[0].entity)}

    def written_out(self, example):
        """With slots off: the name and the values stand in the prompt and the reply."""
        fillers = self.fillers(example)
        texts = (f"{ENTITY_SLOT}: {example.facts}", example.question, example.reply)
        return Example(example.language, example.strategy, *(fill(text, fillers) for text in texts))

    def perplexities(self, version, slots=True):
        speaker, form = version.speaker(self.language), (lambda e: e) if slots else self.written_out
        new, old = (speaker.perplexity(pairs_of([*map(form, tests)])) for tests in (self.tests, self.old_tests))
        return {"perplexity": new, "old_perplexity": old}

    def score(self, version, slots=True):
        """Raw replies are first attempts over the whole vocabulary. `served` ones are written as the service does."""
        speaker, tests = version.speaker(self.language), self.tests[:WRITTEN]
        requests = [request_for(topics_of(e.facts), e.question, self.language) for e in tests]
        figures = self.perplexities(version, slots)
        if slots:
            figures["served"] = self._valid(speaker.say_all(requests), tests)
            frames = speaker.say_all([request._replace(words=()) for request in requests])
        else:
            prompts = (prompt for prompt, _ in pairs_of([*map(self.written_out, tests)]))
            texts = speaker.say_all([Request(p, request.voice) for p, request in zip(prompts, requests, strict=True)])
            spellings = ({slot: [text] for slot, text in self.fillers(e).items()} for e in tests)
            frames = list(map(mask, texts, spellings))
        said = [words(frame) for frame in frames]
        own, old = (
            [words(SLOT.sub(" ", e.reply)) for e in es] for es in (self.human, self.triples[1].uploaded[self.language])
        )
        new_words, old_words = keywords(own, old), keywords(old, own)
        return figures | {
            "coverage": statistics.fmean(map(self._coverage, frames, tests)),
            "new_topic": statistics.fmean(bool(new_words.intersection(reply)) for reply in said),
            "old_topic": statistics.fmean(bool(old_words.intersection(reply)) for reply in said),
            "no_topic": statistics.fmean(not (new_words | old_words).intersection(reply) for reply in said),
            "bleu": bleu(said, [words(example.reply) for example in tests], 4),
            "distinct": distinct(said, 2),
            "valid": self._valid(frames, tests),
            "frames": frames,
        }

    def _valid(self, frames, tests):
        return statistics.fmean(
            verified(frame, topics_of(e.facts), self.language, e.question) is not None
            for frame, e in zip(frames, tests, strict=True)
        )

    def _coverage(self, frame, example):
        fillers = self.fillers(example)
        wanted = set(words(fill(example.facts, fillers))) - {"all", "yes", "no"}
        return len(wanted.intersection(words(fill(frame, fillers)))) / len(wanted)
