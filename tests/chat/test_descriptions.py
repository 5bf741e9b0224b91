"""Quoting prose and finding entities by need, with the real models."""

from datetime import date, timedelta

import pytest

from tripletalk.chat.quoting import chosen_sentence
from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.records import Fact, Message, Weights
from tripletalk.store.records import WriteOptions

TOOLS = {
    "Sievely": "Removes duplicate photos from an album.",
    "Hushbox": "Encrypts a folder with a password.",
    "Tallyho": "Counts the words in a manuscript.",
}
GARDEN = "青禾园是城南的一座植物园。园里种有三百多种兰花。温室在2008年落成。每年四月举办花展。"


@pytest.fixture
def responder(empty_store, bases):
    empty_store.add(facts=[Fact(name, "description", text) for name, text in {**TOOLS, "青禾园": GARDEN}.items()])
    responder = Responder(empty_store, bases)
    assert responder.needs.catch_up(responder.lookup().catalogue)
    return responder


def ask(responder, bases, text):
    return responder.reply([Message("user", text)], Version(bases, Weights()))


def test_a_need_finds_its_entity_without_sharing_a_word(responder, bases):
    assert [fact.entity for fact in ask(responder, bases, "I need to get rid of repeated pictures").facts] == [
        "Sievely"
    ]
    assert ask(responder, bases, "Which river flows through Vienna?").route == "unknown"


def test_a_need_may_name_what_it_is_about(responder, bases, empty_store):
    more = {"Zorblat": "A scripting language.", "Tidyup": "Formats Zorblat code.", "Neatly": "Formats code."}
    empty_store.add(facts=[Fact(name, "description", text) for name, text in more.items()])
    assert [fact.entity for fact in ask(responder, bases, "How do I format Zorblat code?").facts] == ["Tidyup"]
    assert ask(responder, bases, "How do I format code with Hushbox?").facts == ()


def test_a_question_about_the_topic_is_no_search_for_another_entity(responder, bases):
    history = [Message("user", "What is Tallyho?"), Message("assistant", f"Tallyho: {TOOLS['Tallyho']}")]
    asked = Message("user", "How do I encrypt it with a password?")
    assert responder.reply([*history, asked], Version(bases, Weights())).facts == ()


def test_edits_hold_before_the_index_has_caught_up(responder, bases, empty_store):
    expired = Fact("Hushbox", "description", TOOLS["Hushbox"], valid_until=date.today() - timedelta(days=1))
    changed = [expired, Fact("Tallyho", "description", "Trims silence from audio recordings.")]
    empty_store.add(WriteOptions(mode="replace"), changed)
    for need in ("I need to count the words in a manuscript", "What encrypts a folder with a password?"):
        assert ask(responder, bases, need).facts == ()
    assert ask(responder, bases, "I need to trim silence from recordings").facts[0].entity == "Tallyho"


@pytest.mark.parametrize("reader", [False, True])
def test_a_quotation_carries_the_attention_that_chose_it(responder, bases, monkeypatch, reader):
    monkeypatch.setattr(bases, "settings", bases.settings.model_copy(update={"reader": reader}))
    assert (Version(bases, Weights()).reader("zh") is not None) == reader
    reply = ask(responder, bases, "青禾园的温室是哪年落成的？")
    assert (reply.text, reply.writer) == ("青禾园：温室在2008年落成。", "verbatim")
    assert "".join(sentence for sentence, _ in reply.attention) == GARDEN
    assert max(reply.attention, key=lambda attended: attended.weight).sentence in reply.text
    assert sum(weight for _, weight in reply.attention) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("weights", "chosen"), [([0.1, 0.8, 0.1], 1), ([0.3, 0.4, 0.3], 0), ([0.1, 0.1, 0.8], 0)])
def test_the_reader_gives_way_when_it_is_unsure_or_off_the_topic(weights, chosen):
    assert chosen_sentence([0.7, 0.5, 0.1], weights) == chosen
