"""kill -9 at random moments, and orderly shutdown."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.cluster.installation import FULL, both_set_ups
from tests.cluster.servers import is_running, wait_until
from tripletalk.store.schema import state

pytestmark = pytest.mark.cluster

KILLS = 50 if FULL else 3
GAUGES = 20


class Writer:
    """Write n adds facts with the value n, and sets every gauge to n."""

    def __init__(self, apis):
        self.apis, self.stopping = apis, threading.Event()
        self.sizes, self.acknowledged = {}, set()

    def run(self):
        draw = random.Random(1)
        while not self.stopping.wait(0.2):
            number = str(len(self.sizes))
            self.sizes[number] = size = draw.choice([1, 50, 2000])
            facts = [(f"gauge {place}", "last write", number) for place in range(GAUGES)]
            facts += [(f"item {number} {place // 10}", f"a{place % 10}", number) for place in range(size)]
            with suppress(httpx.TransportError):
                draw.choice(self.apis).call("POST", "/v1/facts", {"facts": facts, "mode": "replace"})
                self.acknowledged.add(number)

    def check(self, store):
        acknowledged, facts = set(self.acknowledged), list(store.facts.export())
        written = Counter(fact.value for fact in facts if fact.entity.startswith("item"))
        assert acknowledged <= set(written)
        assert dict(written) == {number: self.sizes[number] for number in written}
        gauges = [fact.value for fact in facts if fact.entity.startswith("gauge")]
        assert gauges == [max(written, key=int, default=None)] * (GAUGES if written else 0)


def moment_of(store):
    now = store.database.rows(state.select())[0]
    stages = {update.stage for update in store.updates.page(limit=3).items}
    return stages | ({"writing"} if now.staged > now.published else set())


@both_set_ups(quick="embedded")
def test_kill_9_loses_no_write_and_leaves_no_update_or_trainer_behind(install, report):
    site, draw = install(auto_update=True), random.Random(0)
    site.trains("heavy")
    writer, store, hit = Writer(site.apis), site.store, Counter()
    with site.traffic() as traffic, ThreadPoolExecutor() as pool:
        writing = pool.submit(writer.run)
        try:
            for kill in range(KILLS):
                moment = ("writing", "training", "publishing")[kill % 3]
                victim = draw.choice(site.apis) if moment == "writing" else (site.workers or site.apis)[0]
                wait_until(lambda moment=moment: moment in moment_of(store), seconds=120, pause=0.005)
                time.sleep(draw.uniform(0, 0.3 if moment == "training" else 0.03))
                children = victim.kill()
                hit.update([moment, *["trainers"] * len(children)])
                wait_until(lambda children=children: not any(map(is_running, children)), seconds=5)
                writer.check(store)
                victim.start()
                wait_until(lambda: all(api.is_ready() for api in site.apis), seconds=60)
        finally:
            writer.stopping.set()
        writing.result()
        wait_until(lambda: all(update.finished_at for update in store.updates.page(limit=10_000).items), seconds=90)

    writer.check(store)
    ends = Counter(update.status for update in store.updates.page(limit=10_000).items)
    assert ends["activated"] and set(ends) <= {"activated", "failed"}
    assert store.versions.active_id() == ends["activated"]
    for version in store.versions.page(limit=3).items:
        assert len(store.versions.weights(version.id).parts) == (2 if version.id else 0)
    assert hit["trainers"]
    assert all(response.is_success or "still starting" in response.text for response in filter(None, traffic.responses))
    report(f"{dict(hit)}; {len(writer.acknowledged)} writes; updates {dict(ends)}; {len(traffic.replies)} replies")


@both_set_ups(quick="cluster")
def test_a_stopped_worker_hands_its_update_on(install):
    site = install()
    update_id = site.start_waiting_update()
    worker = (site.workers or site.apis)[0]
    worker.popen.terminate()
    assert worker.popen.wait(20) == 0
    assert site.store.updates.get(update_id).attempts == 0
    site.let_training_end()
    worker.start()
    wait_until(site.api.is_ready)
    assert site.end_of(update_id)["status"] == "activated"
