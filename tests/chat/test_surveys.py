"""Questions that range over many entities, with the real models."""

import random

import pytest

from tripletalk.chat.comparison import winners
from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.quantities import Quantity
from tripletalk.core.records import Fact, Message, Weights
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store

TABLES = {
    ("price", "manufacturer", "colour", "in stock", "furnished", "release date"): {
        "Alder Cabin": ("$900", "Oldmoor", "green", "yes", "no", "May 2021"),
        "Birch Cabin": ("$700", "Oldmoor", "white", "no", "yes", "June 2024"),
        "Cedar Cabin": ("$1,500", "Tessaly", "white", "yes", "no", "March 2019"),
        "Damson Cabin": ("$1,100", "Quillon", "black", "yes", "yes", "July 2020"),
    },
    ("功率", "产地", "是否包邮"): {
        "云杉电饭煲": ("860瓦", "佛山", "是"),
        "青禾破壁机": ("1200瓦", "中山", "否"),
        "白桦电水壶": ("1500瓦", "佛山", "是"),
    },
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory, bases):
    store = open_store(Settings(data=tmp_path_factory.mktemp("store"), auto_update=False))
    store.add(
        facts=[
            Fact(entity, attribute, value)
            for attributes, rows in TABLES.items()
            for entity, values in rows.items()
            for attribute, value in zip(attributes, values, strict=True)
        ]
    )
    responder, version = Responder(store, bases), Version(bases, Weights())
    yield lambda question: responder.reply([Message("user", question)], version)
    store.close()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is not made by Oldmoor?", "Cedar Damson"),
        ("No, what does Oldmoor make?", "Alder Birch"),
        ("I'm not sure what Oldmoor makes", "Alder Birch"),
        ("Which Oldmoor products are white?", "Birch"),
        ("What is the cheapest cabin not made by Oldmoor?", "Damson"),
        ("Which is the cheapest one that isn't white or green?", "Damson"),
        ("What's the cheapest product except the Birch Cabin?", "Alder"),
        ("Which furnished ones are not white?", "Damson"),
        ("Which products are not furnished from Oldmoor?", "Alder"),
        ("Which cabins are out of stock?", "Birch"),
        ("What is in stock?", "Alder Cedar Damson"),
        ("What is the second cheapest cabin?", "Birch Alder"),
        ("Show me the 3 most expensive cabins", "Cedar Damson Alder"),
        ("Isn't the Alder Cabin cheaper than the Birch Cabin?", "Birch Alder"),
        ("产地不是佛山的有哪些", "青禾破壁机"),
        ("除了白桦电水壶哪个功率最大", "青禾破壁机"),
        ("功率最大的两个是什么", "白桦电水壶 青禾破壁机"),
        ("有没有包邮的", "云杉电饭煲 白桦电水壶"),
        ("功率最大的手机是哪个", ""),
    ],
)
def test_the_entities_that_meet_every_condition(ask, question, expected):
    reply = ask(question)
    assert [fact.entity.split()[0] for fact in reply.facts] == expected.split(), reply.text


def test_a_date_is_latest_rather_than_highest(ask):
    assert ask("Which cabin is the newest?").text == "Birch Cabin has the latest release date: June 2024."


def test_no_entity_left_out_of_a_ranking_beats_or_equals_one_in_it():
    chance = random.Random(0)
    for _ in range(200):
        amounts = {Fact(str(n), "price", "1"): chance.randint(-3, 3) for n in range(chance.randint(1, 8))}
        direction, places = chance.choice((-1, 1)), chance.randint(1, 4)
        ranked = winners([(fact, Quantity(amount, "")) for fact, amount in amounts.items()], direction, places)
        scores = [amounts[fact] * direction for fact in ranked]
        assert scores == sorted(scores, reverse=True) and len(ranked) >= min(places, len(amounts))
        assert all(amounts[fact] * direction < scores[-1] for fact in amounts if fact not in ranked)
        assert len(set(scores[places - 1 :])) <= 1
