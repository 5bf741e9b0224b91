"""Migration, backup and erasure."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from tripletalk.core.errors import Conflict, InvalidInput
from tripletalk.core.records import Fact, Faq, Message, Reply
from tripletalk.core.settings import Settings
from tripletalk.core.updates import Example, Outcome
from tripletalk.store.backup import back_up, restore
from tripletalk.store.database import Sqlite, open_database
from tripletalk.store.migrate import MIGRATIONS, migrate, revision_of
from tripletalk.store.records import Dialogue, Passage, WriteOptions
from tripletalk.store.schema import metadata, state
from tripletalk.store.store import open_store


def fill(store, name):
    """Put the name in every place that holds text."""
    sentence = f'Ask "{name}" about this one.'
    store.add(
        WriteOptions(source=f"sheet {store.facts.count()}"),
        facts=[Fact(name, "about", sentence), Fact(name, "phone", "1")],
        faqs=[Faq((sentence,), name)],
        passages=[Passage(sentence, "default")],
        dialogues=[Dialogue((Message("assistant", sentence),), "default")],
    )
    store.facts.delete_where(entity=name, attribute="phone")
    conversation = f"conversation {store.facts.count()}"
    for message in (sentence, "Thanks."):
        store.conversations.record(conversation, message, Reply("Hello.", "open", "model", 0))
    store.unanswered.record(sentence)
    update_id = store.updates.start().id
    store.updates.cancel(store.updates.request())
    outcome = Outcome(
        "passed", {"summary": [sentence]}, {"a": b"\0", "b": b"1"}, (Example("en", "", "", sentence, ""),)
    )
    store.leases.publish(store.leases.claim(update_id), store.versions.active_id(), outcome)


def contents(store):
    tables = (table for table in metadata.sorted_tables if table is not state)
    return {table.name: store.database.rows(select(table).order_by(*table.primary_key)) for table in tables}


def test_the_migrations_build_the_declared_schema(store):
    with store.database.connect() as connection:
        outside_search = {"include_name": lambda name, *_: "_search" not in (name or "")}
        assert compare_metadata(MigrationContext.configure(connection, opts=outside_search), metadata) == []


def test_servers_that_start_together_migrate_once_and_share_a_key(settings):
    def start(_):
        with closing(open_store(settings)) as store:
            return store.admin_key()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_a_new_embedded_database_opens_for_all_who_come_at_the_same_moment(tmp_path):
    together = Barrier(8)

    def journal_mode(settings):
        together.wait()
        with closing(open_database(settings)) as database:
            return database.scalar(text("PRAGMA journal_mode"))

    with ThreadPoolExecutor(8) as pool:
        for attempt in range(150):
            assert set(pool.map(journal_mode, [Settings(data=tmp_path / str(attempt))] * 8)) == {"wal"}


def test_an_embedded_database_is_copied_before_a_migration_and_never_downgraded(tmp_path):
    newer = shutil.copytree(MIGRATIONS, tmp_path / "newer")
    with closing(open_store(Settings(data=tmp_path))) as store:
        store.add(facts=[Fact("k", "price", "1")])
        old = revision_of(store.database)
        (newer / "versions/next.py").write_text(f"revision = 'next'\ndown_revision = '{old}'\ndef upgrade(): pass\n")
        migrate(store.database, newer)
    with pytest.raises(Conflict, match="newer Tripletalk"):
        open_store(Settings(data=tmp_path))
    with closing(open_store(Settings(data=tmp_path / "restored"))) as restored:
        restore(restored, tmp_path / f"tripletalk-schema-{old}.db")
        assert restored.facts.count() == 1


def test_a_backup_moves_everything_between_engines_and_writing_goes_on(store, tmp_path):
    with closing(open_store(Settings(data=tmp_path / "embedded"))) as embedded:
        fill(embedded, "Zorblat")
        back_up(embedded, tmp_path / "first.db")
        restore(store, tmp_path / "first.db")
        assert contents(store) == contents(embedded)
        assert embedded.admin_key().encode() not in (tmp_path / "first.db").read_bytes()

        fill(store, "Quexin")
        back_up(store, tmp_path / "second.db")
        with pytest.raises(Conflict, match="--replace"):
            restore(embedded, tmp_path / "second.db")
        restore(embedded, tmp_path / "second.db", replace=True)
        assert contents(store) == contents(embedded)
        assert embedded.versions.active_id() == 2
        assert len(embedded.search.search("faq", "zorblat quexin", 5)) == 2


def test_a_file_that_is_not_a_whole_backup_changes_nothing(store, tmp_path):
    fill(store, "Zorblat")
    back_up(store, tmp_path / "good.db")
    before, good = contents(store), (tmp_path / "good.db").read_bytes()
    for data in (b"", b"entity,attribute,value\n" * 100, good[: len(good) // 2]):
        (tmp_path / "bad.db").write_bytes(data)
        with pytest.raises(InvalidInput, match="not a whole"):
            restore(store, tmp_path / "bad.db", replace=True)
    with pytest.raises(Conflict, match="exists already"):
        back_up(store, tmp_path / "good.db")
    assert contents(store) == before


def test_erased_text_is_in_no_table_and_no_file_and_other_text_stays(store):
    for name in ("Zorblat", "Quexin"):
        fill(store, name)
    other = store.erasure.find("Quexin")
    found = store.erasure.erase("  ZÖRBLAT ")
    assert found == other
    assert {place for place, count in found.items() if not count} == {"gate_tests", "wordings"}
    assert "zorblat" not in repr(contents(store)).lower()
    assert store.erasure.find("Quexin") == other
    assert [len(conversation.turns) for conversation in store.conversations.page().items] == [2]
    if isinstance(store.database, Sqlite):
        assert not any(b"zorblat" in file.read_bytes().lower() for file in store.database.path.parent.iterdir())


def test_erasure_restarts_a_running_update_and_refuses_a_text_that_matches_everything(store):
    lease = store.leases.claim(store.updates.start().id)
    with pytest.raises(InvalidInput):
        store.erasure.erase(" a ")
    store.erasure.erase("张伟")
    assert (store.leases.renew(lease), store.leases.next_due()) == (False, lease.update_id)
