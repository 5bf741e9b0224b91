"""Updates with the real models, on a few attributes."""

import pytest

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.runtime import Version
from tripletalk.core.records import Fact, Message, Weights
from tripletalk.core.updates import UpdateOptions
from tripletalk.models.parts import Part, pack, shipped_part
from tripletalk.models.reply_memory import has_memory
from tripletalk.store.records import Dialogue, WriteOptions
from tripletalk.workers import learning, reading_course, selection_course, small_talk_course, synthesis
from tripletalk.workers.material import gather
from tripletalk.workers.strategies.retrieval import Retriever

FACTS = [Fact("Fernway Quilt", "thread_count", "400"), Fact("Fernway Quilt", "has_zip", "no")]


@pytest.fixture
def learn(empty_store, bases, monkeypatch):
    """A short course, on models that are loaded once."""
    monkeypatch.setattr(synthesis, "_FEWEST_EXAMPLES", 40)
    monkeypatch.setattr(synthesis, "_EXAMPLES_PER_TOPIC", 12)
    monkeypatch.setattr(synthesis, "_HELD_OUT", 16)
    monkeypatch.setattr(synthesis, "_VALIDATION", 12)
    monkeypatch.setattr(selection_course, "_DRILLS", 160)
    monkeypatch.setattr(learning, "Bases", lambda _: bases)
    return lambda parent: learning.learn(empty_store, bases.settings, parent, UpdateOptions(), lambda *_: None)


def test_new_attributes_are_learned_and_new_values_need_no_training(empty_store, learn, monkeypatch):
    # Version 0 words short names as well as so short a course can teach.
    value, flag = "warp_and_weft_yarns_per_inch", "has_baffle_box_corner_ties"
    empty_store.add(facts=[Fact("Fernway Quilt", value, "400"), Fact("Fernway Quilt", flag, "no")])
    first = learn(Weights())
    assert first.verdict == "passed", first.report
    scores = first.report["en"]["new"]
    assert scores["candidate"]["perplexity"] < scores["active"]["perplexity"]
    assert {"template", "replay"} <= {example.strategy for example in first.examples}
    assert not any("400" in example.reply or "Fernway" in example.question for example in first.examples)

    empty_store.add(WriteOptions(mode="replace"), [Fact("Fernway Quilt", flag, "yes"), Fact("Duvet", value, "9")])
    monkeypatch.setattr(learning, "Bases", None)  # no model may be loaded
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
    retriever = Retriever(empty_store, Catalogue(empty_store.knowledge), bases.listener, "en", 0)
    replies = retriever.replies(
        ["We adore it! Its thread count is 400, and it beat 12 rivals. The thread count is 500."], 9
    )
    assert [example.reply for example in replies] == ["Its thread count is <1>."]
    questions = [example.question for example in retriever.examples(replies, 20)]
    assert 5 < questions.count("Do you know the thread count?") < 20
    assert all("thread count" in question.lower() and "Ann" not in question for question in questions)


def test_the_same_update_makes_the_same_examples_and_replays_earlier_attributes(empty_store, bases):
    empty_store.add(facts=FACTS)
    part = shipped_part("knowledge-en")
    active = Version(
        bases, Weights(1, {"knowledge-en": pack(Part(part.tensors, part.about | {"topics": [["hem", "value"]]}))})
    )
    material, options = gather(empty_store), UpdateOptions(("template",))
    first, again = (
        synthesis.synthesise(empty_store, material, active, "en", material.topics["en"], options) for _ in "12"
    )
    assert first == again
    assert sum("hem <" in example.facts for example in first.old.training) > 20
    assert not {e.content for e in first.examples} & {e.content for e in (*first.new.held_out, *first.old.held_out)}


def test_the_optional_methods_are_trained_into_a_version_once(empty_store, bases, learn, monkeypatch):
    monkeypatch.setattr(bases, "settings", bases.settings.model_copy(update={"reader": True, "reply_memory": True}))
    monkeypatch.setattr(learning, "new_topics", lambda *_: [])
    monkeypatch.setattr(reading_course, "_FEWEST_TURNS", 8)
    monkeypatch.setattr(small_talk_course, "training_pairs", lambda _: [(f"hello {n}", "Hi!") for n in range(33)])
    about = Fact("Quilt", "description", "Washes well in cold water. Sewn from old linen sails.")
    dialogues = [
        Dialogue(
            (Message("user", f"Sewn how, {n}?"), Message("assistant", "From old linen sails.", (about,))), "default"
        )
        for n in range(8)
    ]
    empty_store.add(facts=FACTS, dialogues=dialogues)
    outcome = learn(Weights())
    version = Version(bases, Weights(1, outcome.parts))
    assert outcome.verdict == "passed" and version.reader("en")
    assert has_memory(version.chatter("en").speaker.model.tensors)
    assert version.chatter("en").reply("hello", bases.encoder.vectors(["hello"])[0])[1] == "model"
    assert learn(Weights(1, outcome.parts)).verdict == "unchanged"
