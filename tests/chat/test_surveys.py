"""Questions that range over many entities, with the real models."""

import random

import pytest

from tripletalk.chat.comparison import winners
from tripletalk.chat.measures import measure_in
from tripletalk.chat.runtime import Version
from tripletalk.chat.turn import Responder
from tripletalk.core.languages.profile import language_of, profile_of
from tripletalk.core.quantities import Quantity
from tripletalk.core.records import Fact, Message, Weights
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store

TABLES = {
    ("price", "manufacturer", "colour", "in stock", "furnished", "release date", "weight", "beds", "rating"): {
        "Alder Cabin": ("$900", "Oldmoor", "green", "yes", "no", "May 2021", "300 kg", "2", "4.1"),
        "Birch Cabin": ("$700", "Oldmoor", "white", "no", "yes", "June 2024", "450 kg", "1", "4.7"),
        "Cedar Cabin": ("$1,500", "Tessaly", "white", "yes", "no", "March 2019", "200 kg", "4", "3.9"),
        "Damson Cabin": ("$1,100", "Quillon", "black", "yes", "yes", "January 2021", "800 kg", "3", "4.5"),
    },
    ("功率", "产地", "是否包邮", "价格", "无线"): {
        "云杉电饭煲": ("860瓦", "佛山", "是", "399元", "否"),
        "青禾破壁机": ("1200瓦", "无锡", "否", "699元", "否"),
        "白桦电水壶": ("1500瓦", "佛山", "是", "129元", "是"),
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

    def ask(*questions):
        messages = []
        for question in questions:
            reply = responder.reply([*messages, Message("user", question)], version)
            messages += [Message("user", question), Message("assistant", reply.text)]
        return reply

    yield ask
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
        ("Which products are green or black?", "Alder Damson"),
        ("Which ones are furnished but not in stock?", "Birch"),
        ("Which ones are furnished or in stock?", ""),
        ("Which products are not under $1,000?", "Damson Cedar"),
        ("No, which is the cheapest?", "Birch"),
        ("The lightest product under $1,000", "Alder"),
        ("The cheapest one with at least 3 beds", "Damson"),
        ("Anything with a rating above 4 and more than 2 beds?", "Damson"),
        ("Anything under 400 kg and under $1,000?", "Alder"),
        ("What is lighter than the Birch Cabin?", "Cedar Alder"),
        ("Which is newer than the Damson Cabin?", "Alder Birch"),
        ("比云杉电饭煲贵的有哪些", "青禾破壁机"),
        ("功率1000瓦以上最便宜的是哪个", "白桦电水壶"),
        ("无锡产的哪个最便宜", "青禾破壁机"),
        ("哪些是无线的", "白桦电水壶"),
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


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["What is the weight of the cheapest product?"], "Birch.weight"),
        (["How much does the heaviest cabin under $1,000 cost?"], "Birch.price"),
        (["Is the most expensive one green?"], "Cedar.colour"),
        (["最便宜的那个功率多大"], "白桦电水壶.功率"),
        (["What does Oldmoor make?", "What is the weight of the cheaper one?"], "Birch.weight"),
        (["What does Oldmoor make?", "Which of them are in stock?"], "Alder.in stock"),
        (["What does Oldmoor make?", "Which of them are over $800?"], "Alder.price"),
        (["What does Oldmoor make?", "Which is the lightest one that is furnished?"], "Birch.weight"),
        (["What does Oldmoor make?", "Which is the heaviest one not made by Oldmoor?"], "Damson.weight"),
        (["What does Oldmoor make?", "Is the cheaper one furnished?"], "Birch.furnished"),
        (["What does Oldmoor make?", "How much are they?"], "Alder.price,Birch.price"),
        (["How much is the Damson Cabin?", "Anything cheaper?"], "Birch.price,Alder.price"),
        (["How much is the Birch Cabin?", "Anything cheaper?"], ""),
        (["How much is the Alder Cabin?", "Is there a better price?"], "Alder.price"),
        (["How much is the Alder Cabin?", "Is there a lighter one?"], "Cedar.weight"),
        (["云杉电饭煲多少钱", "有更便宜的吗"], "白桦电水壶.价格"),
        (["How much is the Alder Cabin?", "What is the maximum weight?"], "Alder.weight"),
    ],
)
def test_a_ranking_or_a_list_can_be_what_a_question_is_about(ask, questions, expected):
    reply = ask(*questions)
    assert ",".join(f"{fact.entity.split()[0]}.{fact.attribute}" for fact in reply.facts) == expected, reply.text


@pytest.mark.parametrize(
    "question",
    [
        "over $50 under $200",
        "under $200 over $50",
        "$200 or less $50 or more",
        "2 of them over $50 and not over $200",
        "200元以下50元以上",
        "高于50元低于200元",
    ],
)
def test_each_bound_keeps_its_own_amount(question):
    bounds = measure_in(question, profile_of(language_of(question))).bounds
    assert [all(b.test(price, b.quantity.amount) for b in bounds) for price in (40, 100, 300)] == [False, True, False]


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


def test_any_mix_of_conditions_finds_exactly_the_entities_that_meet_them(ask):
    conditions = [
        {"under $1,000": "AB", "not over $1,200": "ABD", "between $800 and $1,200": "AD"},
        {"under 500 kg": "ABC", "at least 300 kg": "ABD"},
        {"rated above 4": "ABD", "of rating 4.5 or more": "BD"},
        {"white": "BC", "not white": "AD", "green or white": "ABC"},
        {"made by Oldmoor": "AB", "not made by Quillon": "ABC"},
        {"in stock": "ACD", "out of stock": "B"},
        {"furnished": "BD", "not furnished": "AC"},
    ]
    orders = {"Which products": "", "What is the cheapest one that": "BADC", "Which is the heaviest one that": "DBAC"}
    chance = random.Random(0)
    for _ in range(80):
        chosen = dict(chance.choice(list(one.items())) for one in chance.sample(conditions, chance.randint(1, 3)))
        lead, order = chance.choice(list(orders.items()))
        fitting = set.intersection(*map(set, chosen.values()))
        expected = set([letter for letter in order if letter in fitting][:1]) if order else fitting
        question = f"{lead} {'is' if order else 'are'} {' and '.join(chosen)}?"
        assert {fact.entity[0] for fact in ask(question).facts} == expected, question
