"""Every route and interface, a long history, and an entity with 500 attributes."""

import os
import random
import subprocess
import tempfile

from serving import PROGRAM, seconds, serving, spread
from sets import read_facts

from tripletalk.core.records import Fact
from tripletalk.workers.shipping.corpora import read_rows
from tripletalk.workers.shipping.generators import random_words

COUNT = 24
WIDE = "Quorvex Engine"


def time_all(server, routes):
    for name, conversations in routes.items():
        times = [server.timed(messages) for messages in conversations]
        print(f"{name:32} first {times[0] * 1000:5.0f} ms   median {spread(times[1:])[0]:4.0f} ms")


def run(data, threads):
    chance, facts = random.Random(0), read_facts(data / "sgd-restaurants")
    names = chance.sample(sorted({fact.entity for fact in facts}), 4 * COUNT)
    cuisines = sorted({fact.value for fact in facts if fact.attribute == "category"})[:COUNT]
    chats = [row["messages"][0]["content"] for row in read_rows(data / "chitchat-en/smalltalk.jsonl.gz")]
    others = [row["messages"][-1]["content"] for row in read_rows(data / "simplequestions/questions.jsonl.gz")[:COUNT]]
    dialogues = read_rows(data / "sgd-restaurants/test.jsonl.gz")
    turns = [{key: m[key] for key in ("role", "content")} for dialogue in dialogues for m in dialogue["messages"]]
    attributes = [" ".join(chance.sample(random_words("en"), 2)) for _ in range(500)]
    asking = [f"What is the phone number of {name}?" for name in names]
    print("\nroutes, in English, with the shipped weights")
    with tempfile.TemporaryDirectory() as folder, serving(folder, threads) as server:
        server.add(facts)
        server.settle()
        routes = {
            "a fact": asking[:COUNT],
            "a list": [f"Which restaurants are in the {cuisine} category?" for cuisine in cuisines],
            "small talk": [text for text in dict.fromkeys(chats) if len(text) < 20][-COUNT:],
            "unknown": others,
            "39 unseen earlier messages": [
                [*turns[40 * index :][:39], {"role": "user", "content": text}]
                for index, text in enumerate(asking[COUNT : 2 * COUNT])
            ],
        }
        time_all(server, routes)
        times = [
            server.timed(text, "/v1/chat/completions", model="tripletalk") for text in asking[2 * COUNT : 3 * COUNT]
        ]
        print(f"a fact, in OpenAI's format: median {spread(times)[0]:.0f} ms")
        times = [seconds(lambda text=text: server.post("/v1/chat", message=text)) for text in asking[3 * COUNT :]]
        print(f"a fact, kept in a conversation as the console does: median {spread(times)[0]:.0f} ms")
        options = {
            "env": os.environ | {"TRIPLETALK_URL": str(server.http.base_url)},
            "check": True,
            "capture_output": True,
        }
        times = [seconds(lambda text=text: subprocess.run([PROGRAM, "chat", text], **options)) for text in asking[:5]]
        print(f"a fact, by `tripletalk chat`: median {spread(times)[0]:.0f} ms")
        server.add(Fact(WIDE, attribute, f"{number} units") for number, attribute in enumerate(attributes))
        time_all(server, {"500 attributes, just posted": [f"What is the {a} of {WIDE}?" for a in attributes[:COUNT]]})
        server.post("/v1/faqs", faqs=read_rows(data / "faq-sofmattress/faq.jsonl.gz"))
        server.settle()
        asked = [row["messages"][-1]["content"] for row in read_rows(data / "faq-sofmattress/questions.jsonl.gz")]
        time_all(server, {"an FAQ": asked[:COUNT], "a fact, beside FAQs": asking[:COUNT]})
