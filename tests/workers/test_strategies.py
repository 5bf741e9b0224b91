import pytest

from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import Topic, topics_of
from tripletalk.core.records import Fact
from tripletalk.core.updates import Example
from tripletalk.workers.strategies.continuation import continued
from tripletalk.workers.strategies.correction import corrected
from tripletalk.workers.strategies.replay import replay
from tripletalk.workers.strategies.supported import supported_example
from tripletalk.workers.strategies.template import TemplateDialogues

TOPICS = {
    "en": [Topic("thread count", "value"), Topic("has zip", "no"), Topic("lining", "list")],
    "zh": [Topic("织法", "value"), Topic("有拉链", "no"), Topic("里料", "list")],
}


@pytest.mark.parametrize("language", TOPICS)
def test_template_dialogues_are_varied_faithful_and_repeatable(language):
    examples = TemplateDialogues(language, seed=1).examples(TOPICS[language], 150)
    assert examples == TemplateDialogues(language, seed=1).examples(TOPICS[language], 150)
    assert len({example.reply for example in examples}) > 60
    assert {len(topics_of(example.facts)) for example in examples} == {1, 2, 3}
    assert {"<E>" in example.question for example in examples} == {True, False}
    assert not any(fault_of(e.reply, topics_of(e.facts), language, e.question) for e in examples)


def test_a_human_reply_keeps_only_what_its_facts_support():
    facts = [Fact("Moss Inn", "phone", "555-0100"), Fact("Moss Inn", "city", "Hull")]
    reply = "Your room is booked! The phone is 555-0100, and it is a lovely spot in Hull. Need a taxi?"
    example = supported_example("How do I call Moss Inn?", reply, facts, "replay")
    assert example == Example("en", "replay", "phone <1>", "How do I call <E>?", "The phone is <1>.")


@pytest.mark.parametrize(
    ("reply", "attribute", "frame"),
    [
        ("This hotel is located at 9 Moss Lane.", "address", "It is located at <1>."),
        ("The address of the hotel is 9 Moss Lane.", "address", "The address of <E> is <1>."),
        ("I found ten, with the address 9 Moss Lane.", "address", None),
        ("我记得这家酒店的地址是9 Moss Lane，很好找。", "地址", "地址是<1>。"),
    ],
)
def test_a_kind_of_thing_is_not_claimed_and_a_fragment_is_not_kept(reply, attribute, frame):
    example = supported_example("", reply, [Fact("Moss Inn", attribute, "9 Moss Lane")], "replay")
    assert (example and example.reply) == frame


def test_a_human_reply_with_yes_and_no_swapped_is_dropped():
    assert supported_example("wifi?", "It has wifi.", [Fact("Moss Inn", "has wifi", "False")], "replay") is None


def test_replay_draws_on_earlier_updates_and_the_starter_pool():
    earlier = TemplateDialogues("en").examples(TOPICS["en"][:1], 100)
    examples = replay("en", earlier, 40, seed=0)
    assert (len(examples), sum("thread count" in example.facts for example in examples)) == (40, 32)


def test_only_harmless_continuations_are_kept():
    class Chatter:
        def say_all(self, prompts):
            return ["anything else? It is a bargain!", "is a bargain!", "shall I order?"]

    examples = [Example("en", "template", "price <1>", "price?", "It costs <1>.")] * 3
    assert [example.reply for example in continued(examples, Chatter())] == ["It costs <1>. Is there anything else?"]


def test_only_refused_replies_are_corrected_and_every_correction_passes():
    class Speaker:
        def say_all(self, requests):
            if requests[0].strict:
                return ["It is priced at <1>.", "It is a bargain."]
            return ["The price is <1>.", "It is located at <1>.", "It is free."]

    examples = [Example("en", "template", "price <1>", f"price {n}?", "It costs <1>.") for n in "abc"]
    assert [(e.strategy, e.question, e.reply) for e in corrected(examples, Speaker())] == [
        ("correction", "price b?", "It is priced at <1>."),
        ("correction", "price c?", "It costs <1>."),
    ]
