import pytest

from tripletalk.chat.templates import template_frame
from tripletalk.chat.verifier import fault_of
from tripletalk.core.frames import Topic, topics_of
from tripletalk.core.records import LANGUAGES
from tripletalk.workers.strategies.replay import starter_pool, starter_topics

PRICE, WEIGHT = Topic("price", "value"), Topic("weight", "value")
WIFI, NO_WIFI, NO_PETS = Topic("has wifi", "yes"), Topic("has wifi", "no"), Topic("pets allowed", "no")
TICKET, NO_LIFT = Topic("门票", "value"), Topic("有电梯", "no")


@pytest.mark.parametrize(
    ("frame", "topics", "question"),
    [
        ("<E> costs <1>.", [PRICE], ""),
        ("Sure, the price is <1>.", [PRICE], "what does it cost"),
        ("It weighs <2>, and its price is <1>.", [PRICE, WEIGHT], ""),
        ("Yes, it has wifi.", [WIFI], "is there wifi?"),
        ("It has wifi, but pets are not allowed.", [WIFI, NO_PETS], ""),
        ("The price is <1>. Is there anything else?", [PRICE], ""),
    ],
)
def test_faithful_frames_pass(frame, topics, question):
    assert fault_of(frame, topics, "en", question) is None


@pytest.mark.parametrize(
    ("frame", "topics", "question"),
    [
        ("The price is low.", [PRICE], ""),
        ("The price is <1> or <1>.", [PRICE], ""),
        ("The price is <2>, and the weight is <1>.", [PRICE, WEIGHT], ""),
        ("The price and weight are <2> <1>.", [PRICE, WEIGHT], ""),
        ("It is <1>.", [PRICE], ""),
        ("It has an price of <1>.", [PRICE], ""),
        ("The price is not <1>.", [PRICE], ""),
        ("The price is under <1>.", [PRICE], ""),
        ("The price is $<1>.", [PRICE], ""),
        ("The price is <1> for 2.", [PRICE], "for 2?"),
        ("This lovely hotel costs <1>.", [PRICE], "this lovely hotel"),
        ("It costs <1>. It has been booked.", [PRICE], ""),
        ("It costs <1>. Shall I book it?", [PRICE], ""),
        ("Yes, the price is <1>.", [PRICE], "is the price $3?"),
        ("Sure, the price is <1>.", [PRICE], "is the price $3?"),
        ("It is. The price is <1>.", [PRICE], "is the price $3?"),
        ("Sure, it costs <1> and weighs <2>.", [PRICE, WEIGHT], "what does it cost? is it 3 kg?"),
        ("Yes it has wifi.", [WIFI], "is wifi banned?"),
        ("It is wifi.", [WIFI], ""),
        ("It has outdoor seating outdoors.", [Topic("has seating outdoors", "yes")], ""),
        ("It has wifi.", [NO_WIFI], ""),
        ("It doesn't have wifi.", [WIFI], ""),
        ("Yes, it has no wifi.", [NO_WIFI], "is there wifi?"),
        ("It has no wifi, but pets are allowed.", [WIFI, NO_PETS], ""),
        ("It has wifi.", [WIFI, NO_PETS], ""),
        ("No, pets are not allowed.", [NO_PETS], "are pets banned?"),
        ("Yes, it has wifi.", [WIFI], "so there is no wifi?"),
    ],
)
def test_unfaithful_frames_fail(frame, topics, question):
    assert fault_of(frame, topics, "en", question)


@pytest.mark.parametrize(
    ("frame", "topics", "sound"),
    [
        ("<E>的门票是<1>，不过没有电梯。", [TICKET, NO_LIFT], True),
        ("是的，门票是<1>。", [TICKET], False),
        ("这部电影的门票是<1>。", [TICKET], False),
        ("门票不是<1>。", [TICKET], False),
        ("<E>有电梯。", [NO_LIFT], False),
        ("是<1>。", [TICKET], False),
    ],
)
def test_chinese_frames(frame, topics, sound):
    assert (fault_of(frame, topics, "zh", "门票是五元吧") is None) is sound


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_templates_pass_their_own_verifier(language):
    failing = [
        topic for topic in starter_topics(language) if fault_of(template_frame([topic], language), [topic], language)
    ]
    assert len(failing) <= len(starter_topics(language)) / 200


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_synthetic_reply_survives_a_flipped_flag_or_swapped_slots(language):
    flipped = swapped = 0
    for example in starter_pool(language, 600, seed=3):
        topics = topics_of(example.facts)
        for index, topic in enumerate(topics):
            if topic.is_flag:
                opposite = topic._replace(kind="no" if topic.kind == "yes" else "yes")
                assert fault_of(
                    example.reply, [*topics[:index], opposite, *topics[index + 1 :]], language, example.question
                )
                flipped += 1
        if "<1>" in example.reply and "<2>" in example.reply:
            frame = example.reply.translate(str.maketrans("12", "21"))
            assert fault_of(frame, topics, language, example.question), (example, frame)
            swapped += 1
    assert min(flipped, swapped) > 50
