"""Replies over a million facts, and memory over twenty swaps."""

import csv
import io
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from serving import seconds, serving, spread
from storage import FACTS_PER_PRODUCT, INDEXES, SMALL, plain_insert, product, triples

from tripletalk.core.records import Fact
from tripletalk.core.settings import Settings
from tripletalk.core.updates import Outcome, UpdateOptions
from tripletalk.models.parts import shipped_path
from tripletalk.store.store import open_store

QUESTIONS = ("How much is the {}?", "What colour is the {}?", "Is the {} cordless?", "How heavy is the {}?")
SWAPS = 20


def questions(count, facts, seed):
    chance = random.Random(seed)
    return [
        chance.choice(QUESTIONS).format(product(chance.randrange(facts // FACTS_PER_PRODUCT))) for _ in range(count)
    ]


def upload(server, rows):
    text = io.StringIO()
    csv.writer(text).writerows([("entity", "attribute", "value"), *rows])
    files = {"file": ("products.csv", text.getvalue().encode())}
    return seconds(lambda: server.http.post("/v1/imports", files=files).raise_for_status())


def show_replies(server, facts):
    server.settle()
    times = [server.timed(text) for text in questions(160, facts, facts)][60:]
    print(f"{facts:,} facts: median reply {spread(times)[0]:.0f} ms, memory {server.gigabytes():.2f} GB")


def million(_, threads):
    rows = list(triples(1_000_000))
    print("\nscale")
    with tempfile.TemporaryDirectory() as folder, serving(folder, threads) as server, ThreadPoolExecutor() as pool:
        upload(server, rows[:SMALL])
        show_replies(server, SMALL)
        importing, times = pool.submit(upload, server, rows[SMALL:]), []
        for text in questions(1000, SMALL, 0):
            if importing.done():
                break
            times.append(server.timed(text))
            time.sleep(1)
        median, slow = spread(times)
        print(f"CSV import over HTTP: {importing.result():.0f} s; replies meanwhile {median:.0f} and {slow:.0f} ms")
        show_replies(server, len(rows))
        for number, indexes in enumerate(INDEXES):
            took = seconds(lambda: plain_insert(Path(folder) / f"{number}.db", rows, indexes))  # noqa: B023
            print(f"executemany, indexed by {indexes}: {took:.1f} s, so {importing.result() / took:.1f} times slower")


def swaps(_, threads):
    """Each version is a copy of the shipped adapter, which the server cannot know."""
    parts = {"knowledge-en": shipped_path("knowledge-en").read_bytes()}
    with tempfile.TemporaryDirectory() as folder:
        with closing(open_store(Settings(data=folder, auto_update=False))) as store:
            store.add(facts=[Fact(*row) for row in triples(SMALL)])
            for parent in range(SWAPS):
                store.leases.publish(
                    store.leases.claim(store.updates.start(UpdateOptions()).id),
                    parent,
                    Outcome("passed", {"summary": []}, parts),
                )
        with serving(folder, threads) as server:
            sizes, firsts = {}, []
            for version in range(1, SWAPS + 1):
                server.post(f"/v1/versions/{version}/activate")
                firsts.append([server.timed(text) for text in questions(8, SMALL, version)][0])  # noqa: RUF015
                if version in (1, 5, 10, SWAPS):
                    sizes[version] = f"{server.gigabytes():.2f} GB"
            print(f"\nmemory after this many swaps: {sizes}; median first reply after one {spread(firsts)[0]:.0f} ms")
