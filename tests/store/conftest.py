"""Every test that takes `store` runs on SQLite, and under the `cluster` marker on PostgreSQL too."""

from contextlib import closing

import pytest
from pydantic import SecretStr

from tests.cluster import opensearch_bridge
from tests.cluster.servers import OpenSearch, Postgres
from tripletalk.core.settings import Settings
from tripletalk.store import elastic
from tripletalk.store.store import open_store


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.cluster)])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgres").emptied() if request.param == "postgresql" else None
    return Settings(data=tmp_path / "data", database_url=url, auto_update=True)


@pytest.fixture
def store(settings):
    with closing(open_store(settings)) as opened:
        yield opened


@pytest.fixture(scope="session")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture
def elastic_store(settings, opensearch, monkeypatch):
    monkeypatch.setattr(elastic, "connect", opensearch_bridge.connect)
    monkeypatch.setattr(elastic, "SEARCH_TIMEOUT", 20)
    with closing(open_store(settings.model_copy(update={"elasticsearch_url": SecretStr(opensearch.url)}))) as opened:
        yield opened
