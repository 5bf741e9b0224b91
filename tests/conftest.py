import os
from contextlib import closing

import pytest
from hypothesis import settings as hypothesis_settings

from tripletalk.core.settings import PREFIX, Settings
from tripletalk.store.store import open_store

# Two torch threads crawl when another process holds a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

hypothesis_settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def apart_from_the_users_installation(tmp_path_factory):
    """No test sees the developer's own settings, data folder or servers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in {PREFIX + field.upper() for field in Settings.model_fields} & set(os.environ):
            patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    """The real models. Imported here, so that tests without them do not wait for torch."""
    from tripletalk.chat.runtime import Bases

    return Bases(Settings(data=tmp_path_factory.mktemp("unused")))


@pytest.fixture
def empty_store(tmp_path):
    with closing(open_store(Settings(data=tmp_path, auto_update=False))) as store:
        yield store
