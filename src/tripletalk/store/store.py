"""The store as a whole."""

import time
from collections.abc import Iterable
from contextlib import closing

from sqlalchemy import select

from tripletalk.core.errors import InvalidInput
from tripletalk.core.records import Fact, Faq
from tripletalk.core.settings import Settings
from tripletalk.store.changes import Changes
from tripletalk.store.conversations import Conversations
from tripletalk.store.database import Database, open_database
from tripletalk.store.dialogues import Dialogues
from tripletalk.store.erasure import Erasure
from tripletalk.store.fact_writer import FactWriter
from tripletalk.store.facts import Facts
from tripletalk.store.faqs import Faqs
from tripletalk.store.gate_tests import GateTests
from tripletalk.store.knowledge import SqlKnowledge
from tripletalk.store.leases import Leases
from tripletalk.store.ledger import Ledger
from tripletalk.store.migrate import migrate
from tripletalk.store.passages import Passages
from tripletalk.store.protocols import Knowledge
from tripletalk.store.records import Dialogue, Passage, WriteOptions, WriteResult
from tripletalk.store.schema import state
from tripletalk.store.search import SqlSearch
from tripletalk.store.sources import Sources
from tripletalk.store.spool import Spool
from tripletalk.store.unanswered import UnansweredQuestions
from tripletalk.store.updates import Updates
from tripletalk.store.versions import Versions
from tripletalk.store.wordings import Wordings

UNDO_DAYS = 90
_DAY = 86_400


class Store:
    def __init__(self, database: Database, search: SqlSearch, settings: Settings) -> None:
        self.database = database
        self.search = search
        self._settings = settings
        self.ledger = ledger = Ledger(database, settings.auto_update)
        self.facts = Facts(database, ledger)
        self.faqs = Faqs(database, ledger)
        self.passages = Passages(database, ledger)
        self.dialogues = Dialogues(database, ledger)
        self.gate_tests = GateTests(database, ledger)
        self.wordings = Wordings(database, ledger)
        self.changes = Changes(database, ledger)
        self.sources = Sources(database)
        self.knowledge: Knowledge = SqlKnowledge(database, self.faqs, self.wordings)
        self.conversations = Conversations(database)
        self.unanswered = UnansweredQuestions(database)
        self.updates = Updates(database)
        self.leases = Leases(database)
        self.versions = Versions(database)
        self.erasure = Erasure(database, ledger, search)

    def add(
        self,
        options: WriteOptions | None = None,
        facts: Iterable[Fact] = (),
        faqs: Iterable[Faq] = (),
        passages: Iterable[Passage] = (),
        dialogues: Iterable[Dialogue] = (),
    ) -> WriteResult:
        """Write all of it as one change, or none of it."""
        if options and options.sync and options.source is None:
            raise InvalidInput("sync needs a source, because it removes what that source no longer lists.")
        with closing(Spool()) as spool:
            spool.fill(facts)
            with self.ledger.change("add", options) as draft:
                FactWriter(self.database, draft, spool).write()
                self.faqs.write(draft, faqs)
                self.passages.write(draft, passages)
                self.dialogues.write(draft, dialogues)
        return draft.result

    def admin_key(self) -> str:
        """Made with the database, so that all its servers share it."""
        return str(self.database.scalar(select(state.c.admin_key)))

    def ping(self) -> None:
        self.versions.active_id()

    def apply_retention(self) -> None:
        now = time.time()
        self.conversations.forget_before(now - self._settings.keep_conversations_days * _DAY)
        self.unanswered.forget_before(now - self._settings.keep_conversations_days * _DAY)
        self.versions.keep_latest(self._settings.keep_versions)
        self.versions.forget_examples_before(now - UNDO_DAYS * _DAY)
        self.changes.forget_before(now - UNDO_DAYS * _DAY)
        self.ledger.tidy()

    def close(self) -> None:
        self.search.close()
        self.database.close()


def open_store(settings: Settings) -> Store:
    database = open_database(settings)
    migrate(database)
    if settings.elasticsearch_url is None:
        return Store(database, SqlSearch(database), settings)
    # Its client is part of the `cluster` extra.
    from tripletalk.store.elastic import ElasticSearch, connect

    return Store(database, ElasticSearch(database, connect(settings.elasticsearch_url.get_secret_value())), settings)
