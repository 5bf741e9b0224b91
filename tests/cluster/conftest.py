from contextlib import ExitStack

import pytest

from tests.cluster.installation import Installation
from tests.cluster.servers import OpenSearch, Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def install(request, set_up, tmp_path):
    """`install(**options)` starts an `Installation`, and stops it after the test."""
    urls = {}
    if set_up == "cluster":
        postgres, redis, search = map(request.getfixturevalue, ("postgres", "redis", "opensearch"))
        urls = {"database_url": postgres.emptied(), "redis_url": redis.url, "elasticsearch_url": search.url}
    with ExitStack() as stack:

        def start(data=tmp_path / "data", servers=2 if urls else 1, **options):
            return Installation(stack, tmp_path, data, urls, servers, **options)

        yield start


@pytest.fixture
def report(request):
    """Prints a row of the fault table, which `pytest -s` shows."""
    return lambda result: print(f"\n{request.node.name}: {result}")
