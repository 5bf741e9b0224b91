import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tripletalk.models.batching import Batcher


def test_callers_that_wait_share_a_batch_and_get_their_own_results():
    sizes, everyone_came = [], threading.Event()

    def double(items):
        everyone_came.wait()
        sizes.append(len(items))
        return [item * 2 for item in items]

    batcher = Batcher(double, most=4)
    with ThreadPoolExecutor(9) as pool:
        results = pool.map(batcher, range(9))
        threading.Timer(0.3, everyone_came.set).start()
        assert list(results) == [item * 2 for item in range(9)]
    assert 1 < max(sizes) <= 4


def test_a_failure_reaches_its_caller_and_frees_the_model():
    batcher = Batcher(lambda items: [1 / item for item in items])
    with pytest.raises(ZeroDivisionError):
        batcher(0)
    assert batcher(2) == 0.5
