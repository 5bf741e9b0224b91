"""Whatever goes wrong with an update, the last good version keeps serving."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest

from tests.cluster.installation import FULL, both_set_ups
from tests.cluster.servers import wait_until
from tripletalk.workers.celery_queue import TASK, make_app
from tripletalk.workers.runner import run_update

pytestmark = pytest.mark.cluster


def versions_in(traffic):
    return {reply["model_version"] for reply in traffic.replies}


@both_set_ups(quick="embedded")
def test_training_that_fails_says_why(install, report):
    site = install()
    causes = {"diverging": "NaN", "greedy": "out of memory", **({"killed": "was killed"} if FULL else {})}
    good = site.end_of(site.start_update("passing"))["version"]
    with site.traffic() as traffic:
        for learner, cause in causes.items():
            update = site.end_of(site.start_update(learner))
            assert update["status"] == "failed" and cause in update["report"]["summary"][0]
    assert (traffic.failures, versions_in(traffic)) == ({}, {good})
    report(f"{len(traffic.replies)} replies")


@both_set_ups(quick="cluster")
def test_a_second_delivery_a_rollback_or_a_cancel_leaves_one_result_and_the_admins_choice(install, set_up, report):
    site = install(workers=2)
    with site.traffic() as traffic:
        twice = site.start_waiting_update()
        if set_up == "cluster":
            with make_app(site.settings) as app:
                for _ in range(3):
                    app.send_task(TASK, (twice,))
            time.sleep(1)
        else:
            run_update(site.store, site.settings, twice)
        site.let_training_end()
        assert (site.end_of(twice)["version"], site.store.updates.get(twice).attempts) == (1, 1)

        overtaken = site.start_waiting_update()
        site.apis[-1].call("POST", "/v1/versions/rollback", {})
        site.let_training_end()
        assert site.end_of(overtaken)["status"] == "held"

        cancelled = site.start_waiting_update()
        site.apis[-1].call("POST", f"/v1/updates/{cancelled}/cancel")
        site.let_training_end()
        time.sleep(1)
    assert site.end_of(cancelled)["status"] == "cancelled"
    assert [(version.id, version.active) for version in site.store.versions.page().items] == [
        (2, False),
        (1, False),
        (0, True),
    ]
    assert not traffic.failures and 2 not in versions_in(traffic)
    report(f"{len(traffic.replies)} replies")


@pytest.fixture
def small_disk(request, set_up):
    """A file system of 64 MB. In the cluster it holds PostgreSQL's tables, but not its write-ahead log."""
    postgres = request.getfixturevalue("postgres") if set_up == "cluster" else None
    with tempfile.TemporaryDirectory() as name:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", name], capture_output=True).returncode:
            pytest.skip("mounting a small file system needs root")
        try:
            if postgres:
                tables = Path(name, "tables")
                tables.mkdir()
                os.chown(tables, postgres.folder.stat().st_uid, -1)
                with psycopg.connect(postgres.url, autocommit=True) as connection:
                    connection.execute(f"CREATE TABLESPACE small LOCATION '{tables}'")
                    connection.execute("ALTER DATABASE postgres SET default_tablespace = small")
            yield Path(name)
        finally:
            if postgres:
                with psycopg.connect(postgres.emptied(), autocommit=True) as connection:
                    connection.execute("ALTER DATABASE postgres RESET default_tablespace")
                    connection.execute("DROP TABLESPACE small")
            subprocess.run(["umount", "--lazy", name], check=True)


@both_set_ups(quick="embedded")
def test_a_full_disk_refuses_writes_clearly_and_recovers(small_disk, install, report):
    site = install(data=small_disk / "data")
    good = site.end_of(site.start_update("passing"))["version"]
    many = {"facts": [[f"item {number}", "note", os.urandom(500).hex()] for number in range(5000)]}
    with site.traffic() as traffic:
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - 2_000_000))
        update_id = site.start_update("heavy")
        why = wait_until(lambda: site.api.call("GET", f"/v1/updates/{update_id}")["report"], seconds=60)
        assert "disk is full" in why["summary"][0]
        refusal = site.api.http.post("/v1/facts", json=many)
        assert refusal.status_code == 503 and "disk is full" in refusal.text
        assert site.store.facts.count() == 1
        answered = len(traffic.responses)
        wait_until(lambda: len(traffic.responses) > answered + 20)
    assert (traffic.failures, versions_in(traffic)) == ({}, {good})
    (small_disk / "ballast").unlink()
    assert site.api.call("POST", "/v1/facts", many)["added"] == 5000
    assert site.end_of(update_id)["status"] in ("activated", "failed")
    assert site.end_of(site.start_update("passing"))["status"] == "activated"
    report(f"{len(traffic.replies)} replies; {why['summary'][0]}")
