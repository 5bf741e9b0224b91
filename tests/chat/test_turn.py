"""Conversations with the real models and the shipped weights."""

import re
from datetime import date, timedelta

import pytest

from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.records import Fact, Faq, Message, Weights
from tripletalk.core.settings import Settings
from tripletalk.store.records import Wording, WriteOptions
from tripletalk.store.store import open_store

YESTERDAY = date.today() - timedelta(days=1)
SHOP = {
    "Fernway Stove": {"price": "$1,120", "weight": "2.4 kg", "maker": "Oldmoor", "foldable": "yes", "sku": "FS-7"},
    "Fernway Lamp": {"price": "$35", "weight": "410 g", "maker": "Oldmoor", "foldable": "no"},
    "Brindle Hammock": {"price": "$68", "weight": "heavy", "maker": "Tessaly", "colour": ["moss", "rust"]},
    "Oldmoor": {"headquarters": "Leeds", "founded": "1962"},
    "Tessaly": {"headquarters": "Porto", "stockist": [f"Shop {letter}{n}" for letter in "ABC" for n in range(9)]},
    "Summer": {"author": "Edith Wharton", "pages": "290"},
    "Orlo (Berlin)": {"phone": "555-0101"},
    "Orlo (Madrid)": {"phone": "555-0102"},
    "Kestrel Mill": {
        "description": "Kestrel Mill is a water mill on the river Ouse. Its wheel is six metres across. "
        "The mill ground flour until 1954. Otters are often seen in the pond at dusk."
    },
    "望江楼": {"门票": "20元", "开放时间": "8:00-18:00", "设计师": "周远", "可拍照": "否"},
    "白鹭洲": {"门票": "45元", "地址": "滨河路6号"},
    "周远": {"出生地": "苏州"},
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = open_store(Settings(data=tmp_path_factory.mktemp("store"), auto_update=False))
    facts = [
        Fact(entity, attribute, value)
        for entity, own in SHOP.items()
        for attribute, values in own.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    facts.append(Fact("Fernway Lamp", "discount", "15%", valid_until=YESTERDAY))
    store.add(
        WriteOptions(mode="add"), facts, [Faq(("How do I reset my password?",), "Use the link on the sign-in page.")]
    )
    yield store
    store.close()


@pytest.fixture(scope="module")
def talk(store, bases):
    responder, version = Responder(store, bases), Version(bases, Weights())

    def talk(*questions, history=()):
        messages = list(history)
        for question in questions:
            reply = responder.reply([*messages, Message("user", question)], version)
            messages += [Message("user", question), Message("assistant", reply.text)]
        return reply

    return talk


def cited(reply):
    return {f"{fact.entity}.{fact.attribute}" for fact in reply.facts}


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["what will the Fernway Stove set me back?"], {"Fernway Stove.price"}),
        (["Give me the weight and the maker of the Fernway Lamp"], {"Fernway Lamp.weight", "Fernway Lamp.maker"}),
        (["price of the Fernway Lamp and the Brindle Hammock"], {"Fernway Lamp.price", "Brindle Hammock.price"}),
        (["what does the brindel hammock cost"], {"Brindle Hammock.price"}),
        (["what colours does the hammock come in?"], {"Brindle Hammock.colour"}),
        (["Who wrote Summer?", "how many pages is it"], {"Summer.pages"}),
        (["Who makes the Fernway Stove?", "Can it be folded?"], {"Fernway Stove.foldable"}),
        (["Who makes the Fernway Stove?", "Where are they based?"], {"Oldmoor.headquarters"}),
        (["How heavy is the Fernway Stove?", "What about the Fernway Lamp?"], {"Fernway Lamp.weight"}),
        (["How can I call Orlo?", "the second one"], {"Orlo (Madrid).phone"}),
        (["How can I call Orlo?", "Berlin"], {"Orlo (Berlin).phone"}),
        (["What is the phone number of Orlo in Madrid?"], {"Orlo (Madrid).phone"}),
        (["What does Oldmoor make?"], {"Fernway Stove.maker", "Fernway Lamp.maker"}),
        (["What does Oldmoor make?", "What does the lighter one cost?"], {"Fernway Lamp.price"}),
        (["Which products are foldable?"], {"Fernway Stove.foldable"}),
        (["What is your cheapest item under $500?"], {"Fernway Lamp.price"}),
        (["Show me anything over $50"], {"Brindle Hammock.price", "Fernway Stove.price"}),
        (["When was the maker of the Fernway Lamp founded?"], {"Fernway Lamp.maker", "Oldmoor.founded"}),
        (["What is the weight of the maker of the Fernway Lamp?"], {"Fernway Lamp.maker"}),
        (["Is the Fernway Lamp made by Tessaly?"], {"Fernway Lamp.maker"}),
        (["How can I call Orlo?", "Madrid", "what was that number again?"], {"Orlo (Madrid).phone"}),
        (
            ["What does the Fernway Lamp cost?", "Is it foldable? And how heavy?"],
            {"Fernway Lamp.foldable", "Fernway Lamp.weight"},
        ),
        (["Tell me about Oldmoor", "Is it from 1990?"], {"Oldmoor.founded"}),
        (["whats the wieght of the Fernway Lamp"], {"Fernway Lamp.weight"}),
        (["Who makes the Fernway Stove?", "and the wieght?", "And the Fernway Lamp?"], {"Fernway Lamp.weight"}),
        (["How heavy is the Fernway Stove?", "thanks!", "What about the Fernway Lamp?"], {"Fernway Lamp.weight"}),
        (["How heavy is the Fernway Stove?", "no, I meant the Fernway Lamp"], {"Fernway Lamp.weight"}),
        (["I'm interested in Oldmoor"], {"Oldmoor.headquarters", "Oldmoor.founded"}),
        (["望江楼什么时候能进？"], {"望江楼.开放时间"}),
        (["望江楼要买票吗", "白鹭洲呢"], {"白鹭洲.门票"}),
        (["望江楼是谁设计的？", "他出生在哪里？"], {"周远.出生地"}),
        (["Fernway Lamp有多重？"], {"Fernway Lamp.weight"}),
        (["How much is a ticket for 白鹭洲?"], {"白鹭洲.门票"}),
    ],
)
def test_the_facts_asked_for(talk, questions, expected):
    reply = talk(*questions)
    assert (reply.route, cited(reply)) == ("knowledge", expected), reply.text
    assert all(fact.value in reply.text for fact in reply.facts if fact.value not in ("yes", "no"))


@pytest.mark.parametrize(
    "questions",
    [
        ["What is the Fernway Lamp made of?"],
        ["Is there a discount on the Fernway Lamp?"],
        ["How heavy is the Fernway Stove?", "How heavy is the Glimmer Axe?"],
        ["How heavy is the Fernway Stove?", "how heavy is the canoe"],
        ["How heavy is the Fernway Stove?", "How heavy is the Glimmer Axe?", "And what does it cost?"],
        ["What does the Fernway Stove cost?", "Who wrote Summer?", "How much does it weigh?"],
        ["What is the cheapest laptop?"],
        ["Who owns Kestrel Mill?"],
        ["How heavy is the strap of the Fernway Lamp?"],
        ["How much is a charger for the Fernway Lamp?"],
        ["What is the Fernway Lamp's designer's weight?"],
        ["I'm looking at the Fernway Lamp, is there a discount?"],
        ["Who makes the Brindle Hammock?", "Which of their products is the lightest?"],
        ["望江楼门票多少钱？", "那里最便宜的是什么"],
        ["Fernway Lamp多少钱？", "它的成本呢"],
        ["望江楼门票多少钱？", "黄鹤楼门票多少钱？"],
    ],
)
def test_what_is_not_stored_is_not_guessed(talk, questions):
    reply = talk(*questions)
    assert (reply.route, reply.facts) == ("unknown", ()), reply.text


@pytest.mark.parametrize("message", ["I love summer!", "great, thank you", "good morning", "谢谢你啦"])
def test_small_talk_gets_no_facts(talk, message):
    assert talk("What does the Fernway Lamp cost?", message).route == "open"


def test_an_faq_wins_over_the_history(talk):
    assert talk("What does the Fernway Lamp cost?", "I forgot my password").text == "Use the link on the sign-in page."


def test_another_assistants_history_works(talk):
    history = [Message("user", "I need a light."), Message("assistant", "May I suggest the Fernway Lamp by Oldmoor?")]
    assert cited(talk("Sounds nice. How much is that?", history=history)) == {"Fernway Lamp.price"}


def test_the_model_words_replies_in_the_questions_language(talk):
    english, chinese = talk("How heavy is the Fernway Lamp?"), talk("Fernway Lamp有多重？")
    assert (english.writer, chinese.writer) == ("model", "model")
    assert english.text.isascii()
    assert "重" in chinese.text


def test_a_long_list_comes_whole_in_pages(talk):
    question = "Which stockists does Tessaly have?"
    first, second = talk(question), talk(question, "more")
    assert "27" in first.text
    assert [fact.value for fact in first.facts + second.facts] == SHOP["Tessaly"]["stockist"]


def test_a_comparison_names_the_winner_first_or_declines(talk):
    assert talk("Which is heavier, the Fernway Lamp or the Fernway Stove?").text.startswith("Fernway Stove")
    assert talk("望江楼和白鹭洲哪个更贵？").text.startswith("白鹭洲")
    assert "can't compare" in talk("Which is heavier, the Fernway Lamp or the Brindle Hammock?").text


def test_two_entities_are_each_named_in_their_own_sentence(talk):
    text = talk("How much do the Fernway Lamp and the Brindle Hammock cost?").text
    assert "Fernway Lamp" in text and "Brindle Hammock" in text and ": It " not in text


def test_a_description_is_quoted(talk):
    assert "six metres" in talk("How big is the wheel of Kestrel Mill?").text
    more = talk("What is Kestrel Mill?", "tell me more").text
    assert "1954" in more
    assert "river Ouse" not in more


def test_a_taught_wording_works_at_once(talk, store):
    question = "What do I quote at the counter for the Fernway Stove?"
    store.wordings.put(Wording("sku", ("what do I quote at the counter",), {"zh": "货号"}))
    assert cited(talk(question)) == {"Fernway Stove.sku"}
    assert "货号" in talk("Fernway Stove的货号是多少").text


@pytest.mark.parametrize(
    ("message", "pattern"),
    [
        ("hey there, good evening", "hello|hi|hey|evening"),
        ("thanks ever so much", "welcome|pleasure|glad|happy|any ?time|no problem"),
        ("right, bye for now", "bye|see you|take care|soon"),
        ("so who am I talking to?", "bot|assistant|tripletalk"),
        ("嗨，你好呀", "好|嗨"),
        ("真是多谢你了", "客气|不用|高兴|应该"),
        ("那就再见啦", "见|拜|再聊"),
        ("你到底是谁呀", "机器人|助手|程序"),
    ],
)
def test_courtesies_get_a_sensible_reply(talk, message, pattern):
    reply = talk(message)
    assert reply.route == "open" and re.search(pattern, reply.text, re.IGNORECASE), reply.text


def test_a_band_called_yes_is_no_flag(talk, store):
    artists = ("Yes", "Low", "Can", "Air", "Muse")
    store.add(
        facts=[Fact(f"Quillon {name} Suite", "artist", artist) for name, artist in zip("ABCDE", artists, strict=True)]
    )
    assert re.search(r"(is|by) Yes\.", talk("Who is the artist of Quillon A Suite?").text)
