"""Time Tripletalk over HTTP beside CTranslate2 and llama.cpp: `python benchmarks/speed.py DATA --llama FOLDER`.

The peers get the entity's facts as text and the question, and write 24 tokens. Only their generation is timed.
Needs `pip install ctranslate2 gguf`, and llama.cpp's programs in FOLDER.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from peers import BATCH, CTranslate2, LlamaCpp
from questions import read_facts
from tokenizers import Tokenizer

from tripletalk.core.languages.wordings import is_description
from tripletalk.core.settings import Settings
from tripletalk.models.hub import model_folder
from tripletalk.workers.shipping.corpora import read_rows

SETS = {"en": "sgd-restaurants", "zh": "kdconv-travel"}
KEY = "benchmark-key-0123456789"
NEW_TOKENS = 24
WARM_UP, TIMED = 32, 112
OTHER_ROUTES = {
    "en": {
        "small talk": ["hello there", "thanks a lot", "how is your day?", "see you"],
        "unknown": ["Who invented the zip?"],
    },
    "zh": {"small talk": ["你好", "太感谢了", "今天过得怎么样", "再见"], "unknown": ["拉链是谁发明的？"]},
}


@contextmanager
def serving(data, threads, cache):
    settings = {"ADMIN_KEY": KEY, "AUTO_UPDATE": "false", "REPLY_CACHE": str(cache), "THREADS": str(threads)}
    command = [Path(sys.executable).with_name("tripletalk"), "serve", "--port", "0", "--data", data]
    environment = os.environ | {f"TRIPLETALK_{name}": value for name, value in settings.items()}
    with (
        tempfile.NamedTemporaryFile("w+") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            while not (ready := re.search(r"API +(\S+)/docs", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)
            with httpx.Client(
                base_url=ready[1], headers={"Authorization": f"Bearer {KEY}"}, timeout=300, trust_env=False
            ) as http:
                yield http, psutil.Process(process.pid)
        finally:
            process.terminate()


def timed(http, messages):
    started = time.perf_counter()
    http.post("/v1/chat", json={"messages": messages}).raise_for_status()
    return time.perf_counter() - started


def spread(seconds):
    return statistics.median(seconds) * 1000, statistics.quantiles(seconds, n=20)[-1] * 1000


def prompt_lengths(language, questions, facts):
    """In the tokens of that language's base. Descriptions are left out, which favours the peers."""
    tokenizer = Tokenizer.from_file(str(model_folder(Settings().base_model(language)) / "tokenizer.json"))
    texts = {}
    for fact in facts:
        if not is_description(fact.attribute):
            texts[fact.entity] = f"{texts.get(fact.entity, fact.entity)}; {fact.attribute}: {fact.value}"
    return [
        len(tokenizer.encode(f"{texts[q['facts'][0]['entity']]}\n{q['messages'][-1]['content']}").ids)
        for q in questions
    ]


def time_peers(peers, lengths):
    rows = {}
    for peer in peers:
        peer.seconds(lengths[:2], NEW_TOKENS, 1)
        rate = BATCH / statistics.median(peer.seconds(lengths[: 2 * BATCH], NEW_TOKENS, BATCH))
        rows[peer.name] = (*spread(peer.seconds(lengths[:32], NEW_TOKENS, 1)), rate)
    return rows


def time_update(http, conversations):
    started, update, seconds = time.perf_counter(), http.post("/v1/updates", json={}).json(), []
    while update["status"] in ("queued", "running"):
        seconds.append(timed(http, conversations[len(seconds) % len(conversations)]))
        time.sleep(0.5)
        update = http.get(f"/v1/updates/{update['id']}").json()
    print(f"update {update['status']} in {time.perf_counter() - started:.0f} s")
    print(f"median reply meanwhile {spread(seconds)[0]:.0f} ms")


def run(language, data, peers, threads):
    facts, questions = read_facts(data / SETS[language]), read_rows(data / SETS[language] / "questions.jsonl.gz")
    questions = random.Random(0).sample(questions, WARM_UP + 2 * TIMED)
    conversations = [[{key: m[key] for key in ("role", "content")} for m in q["messages"]] for q in questions]
    alone, together = conversations[WARM_UP : WARM_UP + TIMED], conversations[WARM_UP + TIMED :]
    lengths = prompt_lengths(language, questions[WARM_UP : WARM_UP + TIMED], facts)
    print(f"\n{SETS[language]}, {threads} threads; the peers' prompts have {statistics.fmean(lengths):.0f} tokens")
    rows = time_peers(peers, lengths)
    fastest = [
        min(row[0] for row in rows.values()),
        min(row[1] for row in rows.values()),
        max(row[2] for row in rows.values()),
    ]
    with tempfile.TemporaryDirectory() as folder, serving(folder, threads, cache=False) as (http, process):
        http.post("/v1/facts", json={"facts": [[f.entity, f.attribute, f.value] for f in facts]}).raise_for_status()
        for messages in conversations[:WARM_UP]:
            timed(http, messages)
        single = spread([timed(http, messages) for messages in alone])
        with ThreadPoolExecutor(BATCH) as pool:
            started = time.perf_counter()
            list(pool.map(lambda messages: timed(http, messages), together))
        rows["Tripletalk, whole reply"] = ours = (*single, len(together) / (time.perf_counter() - started))
        for name, (median, slow, rate) in rows.items():
            print(
                f"{name:26} median {median:5.0f} ms   95th percentile {slow:5.0f} ms   16 clients {rate:5.1f} replies/s"
            )
        ratios = fastest[0] / ours[0], fastest[1] / ours[1], ours[2] / fastest[2]
        print("times faster than the best peer: " + ", ".join(f"{ratio:.1f}" for ratio in ratios))
        for route, texts in OTHER_ROUTES[language].items():
            seconds = [timed(http, [{"role": "user", "content": text}]) for text in texts * 5]
            print(f"{route}: median {spread(seconds)[0]:.0f} ms")
        print(f"server memory {process.memory_info().rss / 1e9:.2f} GB")
        time_update(http, alone)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--llama", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--languages", nargs="+", default=list(SETS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peers = [
            CTranslate2(Path(scratch), arguments.threads),
            LlamaCpp(Path(scratch), arguments.threads, arguments.llama),
        ]
        for language in arguments.languages:
            run(language, arguments.data, peers, arguments.threads)


if __name__ == "__main__":
    main()
