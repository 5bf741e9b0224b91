"""The service's own tests of generated and bad requests, with PostgreSQL behind it."""

from contextlib import ExitStack

import pytest

from tests.cluster.installation import slow
from tests.service.conftest import start_service
from tests.service.test_bad_input import *  # noqa: F403
from tests.service.test_openapi import *  # noqa: F403

pytestmark = [pytest.mark.cluster, slow]


@pytest.fixture
def service(postgres, tmp_path):
    with ExitStack() as stack:
        yield start_service(stack, tmp_path, database_url=postgres.emptied())


@pytest.fixture(scope="module")
def shared_service(postgres, tmp_path_factory):
    with ExitStack() as stack:
        yield start_service(stack, tmp_path_factory.mktemp("shared"), database_url=postgres.emptied())
