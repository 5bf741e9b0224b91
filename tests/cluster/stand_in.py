"""The `tripletalk` command, with stand-ins where a fault is not about the models.

Training is the function of `tests.workers.learners` that the data folder's file `learner` names. The bot loads no
models unless REAL_BOT is set. Leases and batches are smaller than the real ones, so that faults play out quickly.
"""

import os
import sys
from types import SimpleNamespace

from tests.workers import learners
from tripletalk.core.records import Entity, Reply
from tripletalk.store import leases, ledger, updates
from tripletalk.workers import runner, training_process

LEASE_SECONDS = 4


class Bot:
    """Answers from the best FAQ hit, or else with the facts of the entity that the message names exactly."""

    def __init__(self, store, settings):
        self._store = store

    def load(self):
        pass

    def reply(self, messages, version=None):
        store, text = self._store, messages[-1].content
        version = store.versions.active_id()
        for id in store.search.search("faq", text, 1):
            return Reply(store.faqs.get(id).answer, "faq", "verbatim", version)
        facts = tuple(store.knowledge.facts_of(Entity("default", text)))
        return Reply(" ".join(fact.value for fact in facts), "knowledge", "template", version, facts)


def learn(store, settings, *rest):
    training_process.LEASE_SECONDS = 1
    return getattr(learners, (settings.data / "learner").read_text())(store, settings, *rest)


if __name__ == "__main__":
    from tripletalk.service.cli import app

    if "TRIPLETALK_ELASTICSEARCH_URL" in os.environ:
        from tests.cluster import opensearch_bridge

        opensearch_bridge.elastic.connect = opensearch_bridge.connect
    if not os.environ.get("REAL_BOT"):
        sys.modules["tripletalk.chat.bot"] = SimpleNamespace(Bot=Bot)
    runner.LEARNER = "tests.cluster.stand_in:learn"
    leases.LEASE_SECONDS, ledger.BATCH_ROWS, updates.QUIET_SECONDS = LEASE_SECONDS, 300, 0
    app()
