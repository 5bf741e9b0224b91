"""Post, answer, learn under traffic, swap, roll back, crash and restart."""

import time

import pytest

ENGLISH = {
    "attributes": ("rental fee", "frame size", "has basket"),
    "rows": [
        ("Heron Tourer", "$18 a day", "54 cm", "yes"),
        ("Otter Folder", "$12 a day", "38 cm", "no"),
        ("Lynx Racer", "$31 a day", "58 cm", "no"),
        ("Badger Cargo", "$27 a day", "50 cm", "yes"),
    ],
    "questions": [("What is the rental fee for the Otter Folder?", "$12 a day"), ("And its frame size?", "38 cm")],
    "unknown": "What is the rental fee for the Zephyr Tandem?",
}
CHINESE = {
    "attributes": ("产地", "冲泡水温", "保质期"),
    "rows": [
        ("云岭红茶", "云南凤庆", "90度", "36个月"),
        ("雾溪绿茶", "浙江安吉", "80度", "18个月"),
        ("松涧乌龙", "福建安溪", "100度", "24个月"),
        ("月湾白茶", "福建福鼎", "95度", "60个月"),
    ],
    "questions": [("雾溪绿茶的产地是哪里？", "浙江安吉"), ("它的保质期有多久？", "18个月")],
    "unknown": "星河普洱的产地是哪里？",
}


def converse(server, questions):
    """Asks the questions in one conversation, checks each answer, and gives the answers."""
    answers, conversation = [], None
    for question, value in questions:
        answer = server.ask(question, conversation_id=conversation)
        assert (answer["route"], [fact["value"] for fact in answer["facts"]]) == ("knowledge", [value]), answer
        assert value in answer["reply"]
        answers.append(answer)
        conversation = answer["conversation_id"]
    return answers


@pytest.mark.parametrize("shop", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_the_main_job(server, shop):
    bot = server()
    bot.start()
    facts = [(name, *pair) for name, *values in shop["rows"] for pair in zip(shop["attributes"], values, strict=True)]
    update_id = bot.call("POST", "/v1/facts", {"facts": facts})["update_id"]
    assert converse(bot, shop["questions"])[0]["model_version"] == 0
    assert bot.ask(shop["unknown"])["route"] == "unknown"

    deadline = time.monotonic() + 900
    while (update := bot.call("GET", f"/v1/updates/{update_id}"))["status"] in ("queued", "running"):
        assert time.monotonic() < deadline, update
        converse(bot, shop["questions"])
        time.sleep(1)
    assert update["status"] == "activated", update["report"]
    assert bot.call("GET", f"/v1/updates/{update_id}/examples")["items"]
    answers = converse(bot, shop["questions"])
    assert {answer["model_version"] for answer in answers} == {update["version"]} != {0}
    assert "model" in {answer["writer"] for answer in answers}

    bot.run("versions", "rollback")
    assert converse(bot, shop["questions"])[0]["model_version"] == 0
    bot.process.kill()
    bot.process.wait()
    bot.start()
    assert converse(bot, shop["questions"])[0]["model_version"] == 0
    assert bot.stop() == 0
    assert bot.key not in bot.log() and shop["questions"][0][0] not in bot.log()
