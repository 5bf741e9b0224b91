"""BM25 search inside the database: FTS5 on SQLite, and the formula over a GIN index on PostgreSQL."""

from collections.abc import Sequence

from sqlalchemy import Integer, TextClause, bindparam, select, text

from tripletalk.store.database import Database
from tripletalk.store.knowledge import IN_FORCE, today
from tripletalk.store.protocols import TextKind
from tripletalk.store.schema import documents, entries, facts, live
from tripletalk.store.terms import terms_of

KINDS: tuple[TextKind, ...] = ("faq", "description", "reply")
MOST_TERMS = 200
_MOST_DOCUMENTS = 8000

_FTS5 = {
    kind: text(f"SELECT rowid FROM {kind}_search WHERE {kind}_search MATCH :terms ORDER BY rank LIMIT :limit")
    for kind in KINDS
}
_BM25 = text("""
    SELECT id FROM (
        SELECT id, cardinality(array_positions(words, term)) AS frequency, cardinality(words) AS length,
            count(*) OVER (PARTITION BY term) AS holders, avg(cardinality(words)) OVER () AS usual_length
        FROM unnest(string_to_array(:terms, ' ')) AS term, LATERAL (
            SELECT id, string_to_array(terms, ' ') AS words FROM documents
            WHERE string_to_array(terms, ' ') @> ARRAY[term] AND kind = :kind OFFSET 0
        ) AS holder
    ) AS hits
    GROUP BY id
    ORDER BY sum(
        ln(1 + ((SELECT count(*) FROM documents WHERE kind = :kind) - holders + 0.5)::float / (holders + 0.5))
        * frequency / (frequency + 1.2 * (0.25 + 0.75 * length / usual_length::float))
    ) DESC, id
    LIMIT :limit
""").bindparams(bindparam("limit", type_=Integer))

_hit = documents.c.id.in_(bindparam("ids", expanding=True))
_of_entry = entries.c.row == documents.c.owner
_RESULTS = {
    "faq": select(documents.c.id, entries.c.id).where(_hit, _of_entry, live(entries)),
    "description": select(documents.c.id, facts.c.id).where(_hit, facts.c.id == documents.c.owner, IN_FORCE),
    "reply": select(documents.c.id, documents.c.id).where(_hit, _of_entry, live(entries)),
}


class SqlSearch:
    def __init__(self, database: Database) -> None:
        self._database = database

    def search(self, kind: TextKind, text: str, limit: int) -> list[int]:
        terms = list(dict.fromkeys(terms_of(text)))[:MOST_TERMS]
        wanted = min(limit * 4, _MOST_DOCUMENTS)
        # Hits may be staged, expired or questions of one entry, so it can take more of them to fill the list.
        while terms and limit:
            hits = self._best_documents(kind, terms, wanted)
            results = dict(map(tuple, self._database.rows(_RESULTS[kind], ids=hits, today=today())))
            found = list(dict.fromkeys(results[hit] for hit in hits if hit in results))
            if len(found) >= limit or len(hits) < wanted or wanted == _MOST_DOCUMENTS:
                return found[:limit]
            wanted = min(wanted * 5, _MOST_DOCUMENTS)
        return []

    def keep_up(self) -> None:
        """The database maintains its own index."""

    def purge(self) -> None:
        """Make the index forget deleted text, rather than only hide it."""
        if self._database.engine.name == "sqlite":
            with self._database.write() as connection:
                for kind in KINDS:
                    connection.exec_driver_sql(f"INSERT INTO {kind}_search ({kind}_search) VALUES ('optimize')")

    def close(self) -> None:
        """The database is closed by its owner."""

    def _best_documents(self, kind: TextKind, terms: Sequence[str], limit: int) -> list[int]:
        statement: TextClause
        if self._database.engine.name == "sqlite":
            statement, query = _FTS5[kind], " OR ".join(f'"{term}"' for term in terms)
        else:
            statement, query = _BM25, " ".join(terms)
        return [row[0] for row in self._database.rows(statement, terms=query, kind=kind, limit=limit)]
