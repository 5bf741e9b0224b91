import copy
import gzip
import json

import pytest

from tripletalk.chat.chatter import Chatter
from tripletalk.chat.small_talk import SmallTalk
from tripletalk.chat.small_talk_filter import is_safe
from tripletalk.chat.small_talk_pool import pool_of
from tripletalk.chat.small_talk_training import training_pairs
from tripletalk.core.languages.profile import language_of
from tripletalk.core.records import LANGUAGES

CHAT = ["Nice one, cheers", "alright cool, see you", "How's everything with you tonight?", "好嘞多谢啦", "嗨，早呀"]
REQUESTS = ["my order never came", "Sounds good, is there a lift?", "and the toaster?", "那故宫呢", "我的订单还没到"]


def vector(bases, text):
    return bases.encoder.vectors([text])[0]


@pytest.mark.parametrize("message", CHAT + REQUESTS)
def test_small_talk_is_told_from_requests(bases, message):
    assert (bases.small_talk.probability(vector(bases, message)) > 0.5) == (message in CHAT)


def test_another_encoder_gets_a_head_from_the_pool(bases):
    other = copy.copy(bases.encoder)
    other.name = "another-encoder"
    small_talk = SmallTalk(other)
    chat, request = (small_talk.probability(vector(bases, text)) for text in (CHAT[0], REQUESTS[1]))
    assert chat > 0.5 > request != bases.small_talk.probability(vector(bases, REQUESTS[1]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_reply_of_the_pool_is_safe_and_has_no_digit(language):
    pool = pool_of(language)
    for reply in pool.replies + pool.neutral + pool.phrases:
        assert is_safe(reply, language) and language_of(reply) == language, reply
        assert not any(map(str.isdigit, reply)), reply


@pytest.mark.parametrize(
    ("reply", "language"),
    [
        ("I'm a person.", "en"),
        ("Hello! We are open today.", "en"),
        ("It's free.", "en"),
        ("Hello! Hello! Hello!", "en"),
        ("Happy to help! 50", "en"),
        ("Hello, <1>!", "en"),
        ("You're stupid.", "en"),
        ("What would you like to", "en"),
        ("...", "en"),
        ("不客气！", "en"),
        ("我是真人。", "zh"),
        ("哈哈哈哈哈", "zh"),
        ("You're welcome!", "zh"),
    ],
)
def test_claims_loops_and_the_wrong_language_are_refused(reply, language):
    assert not is_safe(reply, language)


def test_new_combinations_of_safe_wording_pass():
    assert is_safe("Hi there! How can I help?", "en")
    assert is_safe("不客气！还有什么可以帮你的吗？", "zh")


def test_a_safe_reply_must_also_fit(bases):
    asked = vector(bases, "Are you a human being?")
    assert bases.small_talk.accepts("I'm a chatbot, not a person.", asked, "en")
    assert is_safe("Of course!", "en") and not bases.small_talk.accepts("Of course!", asked, "en")


def test_the_fallback_answers_the_nearest_topic_or_stays_neutral(bases):
    def fallback(message):
        return Chatter(None, bases.small_talk, language_of(message)).reply(message, vector(bases, message))[0]

    assert "night" in fallback("good night then").lower() or "Rest" in fallback("good night then")
    assert "我是" in fallback("请问你是真人还是机器人")
    assert fallback("Tortoises amble about") in pool_of("en").neutral


def test_training_pairs_take_only_safe_replies_from_a_data_folder(tmp_path):
    (tmp_path / "chitchat-en").mkdir()
    for name, turns in {"smalltalk": ["I saw a play", "What did you think of it?"], "train": ["So", "I ate"]}.items():
        row = json.dumps({"messages": [{"content": turn} for turn in turns]})
        (tmp_path / f"chitchat-en/{name}.jsonl.gz").write_bytes(gzip.compress(row.encode()))
    added = set(training_pairs("en", tmp_path)) - set(training_pairs("en"))
    assert added == {("I saw a play", "What did you think of it?")}
