"""Updates with the real models, on a few attributes."""

import pytest

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.runtime import Bases, Version
from tripletalk.core.records import Fact, Message, Weights
from tripletalk.core.settings import Settings
from tripletalk.core.updates import UpdateOptions
from tripletalk.store.records import Dialogue, WriteOptions
from tripletalk.workers import learning, selection_course, writing_course
from tripletalk.workers.strategies.retrieval import Retriever

FACTS = [Fact("Fernway Quilt", "thread_count", "400"), Fact("Fernway Quilt", "has_zip", "no")]


@pytest.fixture
def learn(empty_store, monkeypatch, tmp_path):
    """A short course, on models that are loaded once."""
    monkeypatch.setattr(writing_course, "_FEWEST_EXAMPLES", 40)
    monkeypatch.setattr(writing_course, "_EXAMPLES_PER_TOPIC", 12)
    monkeypatch.setattr(writing_course, "_HELD_OUT", 16)
    monkeypatch.setattr(writing_course, "_VALIDATION", 8)
    monkeypatch.setattr(selection_course, "_DRILLS", 160)
    settings = Settings(data=tmp_path)
    trainable = Bases(settings, trainable=True)
    monkeypatch.setattr(learning, "Bases", lambda *_, **__: trainable)
    return lambda parent: learning.learn(empty_store, settings, parent, UpdateOptions(), lambda *_: None)


def test_new_attributes_are_learned_and_new_values_need_no_training(empty_store, learn):
    empty_store.add(facts=FACTS)
    first = learn(Weights())
    assert first.verdict == "passed", first.report
    scores = first.report["en"]["new"]
    assert scores["candidate"]["perplexity"] < scores["active"]["perplexity"]
    assert {"template", "replay"} <= {example.strategy for example in first.examples}
    assert not any("400" in example.reply or "Fernway" in example.question for example in first.examples)

    empty_store.add(
        WriteOptions(mode="replace"), [Fact("Fernway Quilt", "has_zip", "yes"), Fact("Duvet", "thread_count", "9")]
    )
    assert learn(Weights(1, first.parts)).verdict == "unchanged"


def test_an_adapter_is_never_put_on_another_base(bases, monkeypatch):
    monkeypatch.setattr(bases, "settings", bases.settings.model_copy(update={"base_model_en": "someone/else"}))
    version = Version(bases, Weights())
    assert version.speaker("en") is None
    assert version.adapter("knowledge", "zh")


def test_a_passage_becomes_a_reply_with_an_impersonal_context(empty_store, bases):
    dialogues = [
        Dialogue((Message("user", question), Message("assistant", "The thread count is high.")), "default")
        for question in ("My name is Ann Lee, what is the thread count?", "Do you know the thread count?", "Nice day?")
    ]
    empty_store.add(facts=FACTS, dialogues=dialogues)
    retriever = Retriever(empty_store, Catalogue(empty_store.knowledge), Version(bases, Weights()).selector, "en", 0)
    examples = retriever.examples(
        ["We adore it! Its thread count is 400, and it beat 12 rivals. The thread count is 500."], 9
    )
    assert [(e.question, e.reply) for e in examples] == [("Do you know the thread count?", "Its thread count is <1>.")]
