import random

import pytest

from tripletalk.models.decoding import likings
from tripletalk.models.drafting import Drafter, Plan
from tripletalk.models.outline import Outline, Paths

WORDS = ["end", ".", ",", "the", "its", "it", "has", "is"]
WORDS += ["price", "size", "cheap", "large", "seats", "outside", "<1>", "<2>", "<3>"]
END, SLOTS = 0, [WORDS.index(slot) for slot in ("<1>", "<2>", "<3>")]
POINTS = {
    "price": (["the price is {}", "the price is {}", "its price is {}"], "price cheap"),
    "size": (["the size is {}", "it has {} size"], "size large"),
    "seats": (["it has seats outside"], "seats outside"),
}


def ids(text):
    return [WORDS.index(word) for word in text.split()]


def outline_of(*names):
    points = []
    for index, name in enumerate(names):
        sayings = [ids(", " * bool(index) + saying.format(WORDS[SLOTS[index]])) for saying in POINTS[name][0]]
        points.append(Paths([(saying, 1) for saying in sayings], sayings[0][-1]))
    outline = Outline([*points, Paths([(ids(". end"), 1)], END)], END, SLOTS)
    outline.limit(frozenset(ids(". , the its it has is")), [frozenset(ids(POINTS[name][1])) for name in names])
    return outline


@pytest.mark.parametrize(
    ("names", "said", "expected", "banned"),
    [
        ("price size", "", "the its", "end <2> <3> size large"),
        ("price size", "the price is <1>", ",", "end <1> <3> size large"),
        ("price size", "the price is <1> ,", "the it", "end <1> <3> price cheap"),
        ("price size", "the price is <1> , it has <2>", "size", "<1> <2> <3> price cheap"),
        ("price size", "it is cheap", "", "end <2> <3> size large"),
        ("price size", "it is cheap <1> cheap", ",", "end <1> <3> size large"),
        ("seats price", "it has outside", ",", "end <1> <3> price cheap"),
        ("seats price", "it has seats ,", "the its", "end <1> <3> seats outside"),
        ("price", "its price is <1> .", "end", "<1> <2> <3>"),
    ],
)
def test_what_may_come_next(names, said, expected, banned):
    outline = outline_of(*names.split())
    place = outline.place(ids(said))
    assert (set(place.expected), set(outline.bans(place))) == (set(ids(expected)), set(ids(banned)))


def test_whatever_is_written_each_slot_comes_once_and_in_turn():
    chance = random.Random(0)
    for _ in range(300):
        names = chance.sample(list(POINTS), chance.randint(1, 3))
        outline, reply = outline_of(*names), []
        while reply[-1:] != [END]:
            place = outline.place(reply)
            reply.append(chance.choice([*place.expected, *sorted(outline.words.difference(outline.bans(place)))]))
        assert [t for t in reply if t in SLOTS] == [SLOTS[i] for i, name in enumerate(names) if name != "seats"]


def test_usual_wordings_are_liked_by_more_voices():
    shares = outline_of("price").place([]).expected
    assert shares == pytest.approx(dict(zip(ids("the its"), (2 / 3, 1 / 3), strict=True)))
    favourites = [WORDS[max(shares, key=likings(voice, shares))] for voice in range(1, 64)]
    assert favourites.count("the") > favourites.count("its") > 5


def test_what_the_model_refused_in_one_reply_is_drafted_for_no_voice_or_pair():
    drafter, plan = Drafter(SLOTS, END), Plan(outline_of("size", "price"), ("size", "price"))
    other = Plan(outline_of("seats", "price"), ("seats", "price"))

    def drafts():
        return {" ".join(WORDS[token] for token in drafter.draft(other, v, ids("it has seats"))) for v in range(1, 30)}

    assert any("the price" in draft for draft in drafts())
    reply = ids("the size is <1> , its price is <2> .")
    for _ in range(3):
        drafter.learn(plan, reply, [[token] for token in (*reply, END)])
    assert drafts() == {"outside , its price is <2> ."}
