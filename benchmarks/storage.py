"""Times a large import against plain `executemany`, and a turn's reads at two sizes.

python benchmarks/storage.py [--facts 1000000]

It uses an embedded database in a temporary folder.
"""

import argparse
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from serving import seconds

from tripletalk.core.records import Entity, Fact, Reply
from tripletalk.core.settings import Settings
from tripletalk.core.text import key_of
from tripletalk.store.records import WriteOptions
from tripletalk.store.store import Store, open_store

FACTS_PER_PRODUCT = 10
SMALL = 10_000
INDEXES = (["entity, attribute"], ["entity", "attribute", "value, attribute"])
WORDS = ["Aurora", "Birch", "Cobalt", "Dune", "Ember", "Fjord", "Granite", "Harbor", "Indigo", "Juniper"]


def product(number: int) -> str:
    return f"{WORDS[number % 10]} {WORDS[number // 10 % 10]} {number * 7919 % 10_000_019}"


def triples(count: int) -> Iterator[tuple[str, str, str]]:
    draw = random.Random(0)
    for number in range(count // FACTS_PER_PRODUCT):
        values = {
            "sku": f"VX-{draw.randrange(10**9)}",
            "price": f"${draw.randrange(100_000) / 100}",
            "weight": f"{draw.randrange(9000)} g",
            "width": f"{draw.randrange(200)} cm",
            "stock": str(draw.randrange(1000)),
            "year": str(draw.randrange(1990, 2025)),
            "brand": draw.choice(WORDS),
            "colour": draw.choice(["red", "green", "blue"]),
            "cordless": draw.choice(["yes", "no"]),
            "returnable": draw.choice(["yes", "no"]),
        }
        name = product(number)
        yield from ((name, attribute, value) for attribute, value in values.items())


def plain_insert(path: Path, rows: list[tuple[str, str, str]], indexes: list[str]) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE facts (entity, attribute, value)")
        for number, columns in enumerate(indexes):
            database.execute(f"CREATE INDEX index_{number} ON facts ({columns})")
        database.executemany("INSERT INTO facts VALUES (?, ?, ?)", rows)


def load(store: Store, rows: list[tuple[str, str, str]]) -> None:
    store.add(WriteOptions(source="sheet", sync=True), facts=(Fact(*row) for row in rows))


def load_under_traffic(store: Store, rows: list[tuple[str, str, str]]) -> None:
    def turn() -> None:
        store.knowledge.names([key_of(product(0))])
        store.conversations.record("benchmark", "Hello", Reply("Hello.", "open", "template", 0))

    turns = []
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(seconds, lambda: load(store, rows))
        while not importing.done():
            turns.append(seconds(turn) * 1000)
            time.sleep(0.05)
    print(f"import: {importing.result():.1f} s")
    print(f"a lookup and a saved turn meanwhile: median {statistics.median(turns):.0f} ms, worst {max(turns):.0f} ms")


def read_times(store: Store, products: int) -> dict[str, float]:
    knowledge, draw = store.knowledge, random.Random(1)
    misses = [f"word{number}" for number in range(30)]
    reads: dict[str, Callable[[str], object]] = {
        "revision": lambda _: knowledge.revision(),
        "names, 31 keys": lambda name: knowledge.names([key_of(name), *misses]),
        "names_starting, 2 prefixes": lambda name: knowledge.names_starting([key_of(name)[:5], "zz"], 10),
        "facts_of": lambda name: knowledge.facts_of(Entity("default", name)),
        "attributes_of_values, 32 keys": lambda _: knowledge.attributes_of_values(["yes", "red", *misses]),
        "facts_with, first 10": lambda _: knowledge.facts_with("cordless", "yes", 10),
        "facts_with, one match": lambda _: knowledge.facts_with("sku", "vx1"),
    }
    names = [product(draw.randrange(products)) for _ in range(300)]
    return {
        label: statistics.median(seconds(lambda: read(name)) for name in names) * 1000  # noqa: B023
        for label, read in reads.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    rows = list(triples(parser.parse_args().facts))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for indexes in INDEXES:
            took = seconds(lambda: plain_insert(folder / f"{len(indexes)}.db", rows, indexes))  # noqa: B023
            print(f"executemany, indexed by {indexes}: {took:.1f} s")
        with (
            closing(open_store(Settings(data=folder / "small", database_url=None))) as small,
            closing(open_store(Settings(data=folder / "large", database_url=None))) as large,
        ):
            load(small, rows[:SMALL])
            load_under_traffic(large, rows)
            print(f"the same file again: {seconds(lambda: load(large, rows)):.1f} s")
            few, many = read_times(small, SMALL // FACTS_PER_PRODUCT), read_times(large, len(rows) // FACTS_PER_PRODUCT)
            print(f"{'median ms':32}{SMALL:>10,}{len(rows):>10,}")
            for label in few:
                print(f"{label:32}{few[label]:10.2f}{many[label]:10.2f}")


if __name__ == "__main__":
    main()
