"""Search through Elasticsearch. Its index is a copy of the `documents` table, never the truth.

A marker document says which change the copy has reached. While the copy is behind, missing or out of reach,
the database's own search answers.
"""

import logging
import time
from collections.abc import Sequence
from typing import Any

from elasticsearch import ApiError, Elasticsearch, NotFoundError, TransportError
from sqlalchemy import Row, func, literal_column, select

from tripletalk.core.errors import Unavailable
from tripletalk.store.database import Database
from tripletalk.store.protocols import TextKind
from tripletalk.store.schema import documents, state
from tripletalk.store.search import KINDS, SqlSearch

logger = logging.getLogger(__name__)

REST_SECONDS = 5.0
SEARCH_TIMEOUT = 0.5
_RANGE = 2000  # Ids are compared and repaired in ranges of this size.
_MARKER = "marker"
_STATE = select(state.c.published, ("tripletalk-" + state.c.identity).label("alias"))
_MAPPINGS: dict[str, Any] = {
    "dynamic": "strict",
    "properties": {
        "id": {"type": "long"},
        "change": {"type": "long"},
        **{str(kind): {"type": "text", "analyzer": "whitespace"} for kind in KINDS},
    },
}


def connect(url: str, **options: Any) -> Elasticsearch:
    return Elasticsearch(url, request_timeout=30, max_retries=0, **options)


class ElasticSearch(SqlSearch):
    def __init__(self, database: Database, client: Elasticsearch) -> None:
        super().__init__(database)
        self._client = client
        self._resting_until = 0.0

    def keep_up(self) -> None:
        """Bring the index to the latest change. Several servers may do so at once."""
        now = self._state()
        try:
            if not self._client.indices.exists(index=now.alias):
                # Writes go through an alias, so that none can make the index anew without its mappings.
                self._client.options(ignore_status=400).indices.create(
                    index=f"{now.alias}-text", aliases={now.alias: {}}, mappings=_MAPPINGS
                )
            if self._query(self._client, now, [], 0) is None and not self._repair(now.alias):
                marker = {"change": now.published}
                self._client.index(index=now.alias, id=_MARKER, document=marker, require_alias=True, refresh=True)
        except (ApiError, TransportError) as error:
            raise Unavailable(f"Elasticsearch failed ({type(error).__name__}).") from error

    def purge(self) -> None:
        """Lucene only hides deleted text, so the index is dropped. `keep_up` builds it again."""
        super().purge()
        try:
            self._client.indices.delete(index=f"{self._state().alias}-text", ignore_unavailable=True)
        except (ApiError, TransportError) as error:
            raise Unavailable("Elasticsearch cannot be reached and may still hold the text. Try again.") from error

    def close(self) -> None:
        self._client.close()

    def _best_documents(self, kind: TextKind, terms: Sequence[str], limit: int) -> list[int]:
        hits = None
        if time.monotonic() >= self._resting_until:
            hasty = self._client.options(request_timeout=SEARCH_TIMEOUT)
            try:
                hits = self._query(hasty, self._state(), [{"match": {kind: " ".join(terms)}}], limit)
            except (ApiError, TransportError) as error:
                logger.warning("Elasticsearch failed (%s), so the database searches.", type(error).__name__)
                self._resting_until = time.monotonic() + REST_SECONDS
        return super()._best_documents(kind, terms, limit) if hits is None else hits

    def _state(self) -> Row:
        return self._database.rows(_STATE)[0]

    def _query(self, client: Elasticsearch, now: Row, clauses: list[Any], limit: int) -> list[int] | None:
        """None unless the index is up to date. The marker outranks every hit, so one request tells both."""
        marker = {"constant_score": {"filter": {"term": {"change": now.published}}, "boost": 1e9}}
        try:
            answer = client.search(
                index=now.alias, query={"bool": {"should": [marker, *clauses]}}, size=limit + 1, source=False
            )
        except NotFoundError:
            return None
        ids = [hit["_id"] for hit in answer["hits"]["hits"]]
        return [int(id) for id in ids[1:]] if ids[:1] == [_MARKER] else None

    def _repair(self, alias: str) -> bool:
        """Mend every range whose count or sum of ids differs from the table's. True if the index is still behind."""
        for start in self._differing_ranges(alias):
            self._repair_range(alias, start)
        return bool(self._differing_ranges(alias))

    def _differing_ranges(self, alias: str) -> list[int]:
        self._client.indices.refresh(index=alias)
        ranges = {"histogram": {"field": "id", "interval": _RANGE, "min_doc_count": 1}}
        answer = self._client.search(
            index=alias, size=0, aggs={"ranges": {**ranges, "aggs": {"total": {"sum": {"field": "id"}}}}}
        )
        buckets = answer["aggregations"]["ranges"]["buckets"]
        indexed = {(int(one["key"]), one["doc_count"], int(one["total"]["value"])) for one in buckets}
        start = documents.c.id - documents.c.id % literal_column(str(_RANGE))
        stored = self._database.rows(select(start, func.count(), func.sum(documents.c.id)).group_by(start))
        return sorted({summary[0] for summary in indexed ^ {tuple(map(int, row)) for row in stored}})

    def _repair_range(self, alias: str, start: int) -> None:
        # The index is read first. Ids are never used again, so one that the table then lacks is gone for good.
        in_range = {"range": {"id": {"gte": start, "lt": start + _RANGE}}}
        answer = self._client.search(index=alias, query=in_range, size=_RANGE, source=False)
        indexed = {int(hit["_id"]) for hit in answer["hits"]["hits"]}
        rows = self._database.rows(select(documents).where(documents.c.id.between(start, start + _RANGE - 1)))
        operations: list[Any] = [{"delete": {"_id": id}} for id in indexed - {row.id for row in rows}]
        for row in rows:
            if row.id not in indexed:
                operations += [{"index": {"_id": row.id}}, {"id": row.id, row.kind: row.terms}]
        if operations:
            self._client.bulk(index=alias, operations=operations, require_alias=True)
