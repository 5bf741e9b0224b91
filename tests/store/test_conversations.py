import time

import pytest

from tripletalk.core.errors import NotFound
from tripletalk.core.records import Fact, Message, Reply

REPLY = Reply("It is $49.", "knowledge", "model", 3, (Fact("Kettle", "price", "$49", "shop", 7),))


def test_history_is_the_last_turns_of_that_conversation_alone(store):
    for conversation, message in (("a", "one"), ("b", "other"), ("a", "two"), ("a", "three \0\ud800")):
        store.conversations.record(conversation, message, REPLY)
    answer = Message("assistant", REPLY.text, REPLY.facts)
    assert store.conversations.history("a", 2) == [
        Message("user", "two"),
        answer,
        Message("user", "three \ufffd?"),
        answer,
    ]
    assert store.conversations.history("unknown") == []


def test_conversations_are_listed_newest_first_with_each_turns_evidence(store):
    for conversation in "abca":
        store.conversations.record(conversation, f"from {conversation}", REPLY)
    first = store.conversations.page(limit=2)
    assert [one.id for one in first.items + store.conversations.page(cursor=first.next).items] == ["a", "c", "b"]
    assert [(turn.route, turn.model_version, turn.facts) for turn in first.items[1].turns] == [
        ("knowledge", 3, REPLY.facts)
    ]
    assert [one.id for one in store.conversations.page(q="FROM B").items] == ["b"]
    store.conversations.delete("a")
    with pytest.raises(NotFound):
        store.conversations.get("a")


def test_unanswered_questions_are_grouped_and_ranked(store):
    for question in ("Open on Sunday?", "有wifi吗", "有WiFi嗎？"):
        store.unanswered.record(question)
    first = store.unanswered.page(limit=1)
    assert [(one.question, one.count) for one in first.items] == [("有wifi吗", 2)]
    assert [one.count for one in store.unanswered.page(cursor=first.next).items] == [1]


def test_retention_drops_what_is_over_thirty_days_old(store, monkeypatch):
    start = time.time()
    for name, day in (("old", 0), ("new", 2)):
        monkeypatch.setattr(time, "time", lambda day=day: start + day * 86_400)
        store.conversations.record(name, name, REPLY)
        store.unanswered.record(name)
    monkeypatch.setattr(time, "time", lambda: start + 31 * 86_400)
    store.apply_retention()
    assert [one.id for one in store.conversations.page().items] == ["new"]
    assert [one.question for one in store.unanswered.page().items] == ["new"]
