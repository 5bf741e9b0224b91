"""A real server and a real database, around a bot that needs no models."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

import httpx
import pytest
from fastapi import FastAPI

from tripletalk.core.names import spellings
from tripletalk.core.records import Reply
from tripletalk.core.settings import Settings
from tripletalk.core.text import fold, words_of
from tripletalk.core.updates import Example, Outcome
from tripletalk.service.app import create_app
from tripletalk.service.server import listen, serving
from tripletalk.store.store import Store, open_store

ADMIN_KEY = "admin-key-for-tests"


class LiteralBot:
    """Answers with the facts whose attribute is in the message, of the entity that the user named last."""

    def __init__(self, store):
        self.store = store
        self.heard = []

    def reply(self, messages, version=None):
        self.heard = list(messages)
        version = self.store.versions.active_id() if version is None else self.store.versions.get(version).id
        asked = fold(messages[-1].content)
        named = [entity for message in messages if message.role == "user" for entity in self._named(message.content)]
        facts = [
            f for entity in named[-1:] for f in self.store.knowledge.facts_of(entity) if fold(f.attribute) in asked
        ]
        if not facts:
            return Reply("Sorry, I don't know that.", "unknown", "template", version)
        return Reply(
            " ".join(f"{f.attribute}: {f.value}." for f in facts), "knowledge", "template", version, tuple(facts)
        )

    def _named(self, text):
        words = [word.text for word in words_of(text)]
        spans = {"".join(words[start : start + size]) for start in range(len(words)) for size in range(1, 7)}
        names = [name for name in self.store.knowledge.names(spans) if name.key in spellings(name.text)]
        return [name.entity for name in sorted(names, key=lambda name: len(name.key))]


@dataclass
class Service:
    """`admin` and `anyone` are HTTP clients, with the admin key and without."""

    url: str
    key: str
    settings: Settings
    store: Store
    app: FastAPI
    bot: LiteralBot
    admin: httpx.Client
    anyone: httpx.Client

    def call(self, method, path, body=None, **query):
        response = self.admin.request(method, path, json=body, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def add(self, *triples, **options):
        return self.call("POST", "/v1/facts", {"facts": triples, **options})

    def ask(self, message, **more):
        return self.call("POST", "/v1/chat", {"message": message, **more})

    def train(self, verdict="passed"):
        """Take the next update, or a new one, to its end as a worker would. Gives its id."""
        leases = self.store.leases
        lease = leases.claim(leases.next_due() or self.store.updates.start().id)
        leases.report_progress(lease, "training", 0.5, [(0.5, 1.25)])
        example = Example("en", "template", "price: <1>", "How much is <E>?", "It is <1>.")
        outcome = Outcome(verdict, {"summary": ["Nothing got worse."]}, {"part": b"weights"}, (example,))
        leases.publish(lease, self.store.versions.active_id(), outcome)
        return lease.update_id

    def triples(self):
        return [(fact.entity, fact.attribute, fact.value) for fact in self.store.facts.export()]


def start_service(stack, data, bot=None, on_loopback=True, **settings):
    settings = Settings(data=data, **settings)
    store = stack.enter_context(closing(open_store(settings)))
    bot = bot or LiteralBot(store)
    app = create_app(settings, store, ADMIN_KEY, bot, on_loopback)
    listener = stack.enter_context(listen("127.0.0.1", 0))
    stack.enter_context(serving(app, listener))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    admin, anyone = (
        stack.enter_context(httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False))
        for headers in ({"Authorization": f"Bearer {ADMIN_KEY}"}, {})
    )
    return Service(url, ADMIN_KEY, settings, store, app, bot, admin, anyone)


@pytest.fixture
def serve(tmp_path):
    """`serve(bot=None, on_loopback=True, **settings)` starts a `Service`. It always listens on loopback."""
    with ExitStack() as stack:
        yield lambda **options: start_service(stack, tmp_path / "data", **options)


@pytest.fixture
def service(serve):
    return serve()


@pytest.fixture(scope="module")
def shared_service(tmp_path_factory):
    """One for a whole module, for tests that leave nothing behind or do not mind it."""
    with ExitStack() as stack:
        yield start_service(stack, tmp_path_factory.mktemp("shared"))
