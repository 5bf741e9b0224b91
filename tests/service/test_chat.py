import pytest

from tripletalk.core.errors import Unavailable

KETTLE = (("Aurora Kettle", "price", "$49"), ("Aurora Kettle", "colour", "blue"))


def test_a_posted_fact_is_used_and_cited_by_the_next_message(service):
    service.add(*KETTLE)
    answer = service.anyone.post("/v1/chat", json={"message": "Aurora Kettle price?"}).json()
    assert answer | {"conversation_id": None} == {
        "reply": "price: $49.",
        "route": "knowledge",
        "facts": [{"id": 1, "entity": "Aurora Kettle", "attribute": "price", "value": "$49", "domain": "default"}],
        "writer": "template",
        "attention": [],
        "model_version": 0,
        "conversation_id": None,
    }


def test_a_conversation_keeps_its_own_history(service):
    service.add(*KETTLE)
    first, other = service.ask("Aurora Kettle price?"), service.ask("and the colour?")
    assert len(first["conversation_id"]) >= 22
    assert other["conversation_id"] != first["conversation_id"]
    assert other["route"] == "unknown"
    assert service.ask("and the colour?", conversation_id=first["conversation_id"])["reply"] == "colour: blue."

    turns = service.call("GET", f"/v1/conversations/{first['conversation_id']}")["turns"]
    assert [(turn["facts"][0]["value"], turn["model_version"]) for turn in turns] == [("$49", 0), ("blue", 0)]


def test_a_client_may_name_its_conversation_and_an_admin_delete_it(service):
    assert service.ask("hello", conversation_id="shop/顾客 7")["conversation_id"] == "shop/顾客 7"
    service.ask("hello again")
    assert service.call("DELETE", "/v1/conversations/shop/顾客 7")["deleted"] == 1
    assert [c["turns"][0]["message"] for c in service.call("GET", "/v1/conversations")["items"]] == ["hello again"]
    service.call("DELETE", "/v1/conversations")
    assert service.call("GET", "/v1/conversations") == {"items": [], "next": None}


def test_a_client_that_sends_the_history_leaves_no_conversation(service):
    service.add(*KETTLE)
    said = [("system", "Be nice."), ("user", "The Aurora Kettle"), ("assistant", " "), ("user", "colour?")]
    answer = service.call("POST", "/v1/chat", {"messages": [{"role": role, "content": text} for role, text in said]})
    assert (answer["reply"], answer["conversation_id"]) == ("colour: blue.", None)
    assert [message.content for message in service.bot.heard] == ["The Aurora Kettle", "colour?"]
    assert service.call("GET", "/v1/conversations")["items"] == []


def test_the_bot_hears_a_bounded_history(service):
    messages = [{"role": "user", "content": f"{number} " + "x" * 5000} for number in range(100)]
    service.call("POST", "/v1/chat", {"messages": [*messages, {"role": "user", "content": "last"}]})
    assert len(service.bot.heard) == 40
    assert (len(service.bot.heard[0].content), service.bot.heard[-1].content) == (4000, "last")


def test_unanswered_questions_are_counted_but_an_admins_comparisons_are_not(service):
    service.ask("Do you sell teapots?")
    service.call("POST", "/v1/chat", {"messages": [{"role": "user", "content": "do you sell teapots"}]})
    service.ask("Do you sell teapots?", version=0)
    [group] = service.call("GET", "/v1/unanswered")["items"]
    assert (group["question"], group["count"]) == ("Do you sell teapots?", 2)
    service.call("DELETE", f"/v1/unanswered/{group['id']}")
    assert service.call("GET", "/v1/unanswered")["items"] == []


def test_only_an_admin_picks_the_version(service):
    assert service.anyone.post("/v1/chat", json={"message": "hello", "version": 0}).status_code == 401
    assert service.admin.post("/v1/chat", json={"message": "hello", "version": 7}).status_code == 404


@pytest.mark.parametrize("shelf", ["conversations", "unanswered"])
def test_a_turn_that_cannot_be_recorded_is_still_answered(service, monkeypatch, shelf):
    def disk_full(*_):
        raise Unavailable("The disk is full.")

    monkeypatch.setattr(getattr(service.store, shelf), "record", disk_full)
    assert service.ask("hello")["route"] == "unknown"
