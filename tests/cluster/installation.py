"""A running installation to break: its processes, its clients, and chat traffic."""

import os
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.cluster.servers import free_port, wait_until
from tripletalk.core.records import Fact
from tripletalk.core.settings import Settings
from tripletalk.store.store import open_store

FULL = os.environ.get("FAULTS") == "full"
ROOT = Path(__file__).parents[2]

slow = pytest.mark.skipif(not FULL, reason="slow: set FAULTS=full")


def both_set_ups(quick):
    """The full suite runs a fault on both set-ups, and the quick one on `quick` alone."""
    return pytest.mark.parametrize("set_up", ["embedded", "cluster"] if FULL else [quick])


class Process:
    def __init__(self, arguments, environment, log):
        self._command = [sys.executable, "-m", "tests.cluster.stand_in", *arguments]
        self._environment, self.log = environment, log
        self.start()

    def start(self):
        with self.log.open("a") as output:
            self.popen = subprocess.Popen(self._command, env=self._environment, stdout=output, stderr=output)

    def kill(self):
        """kill -9 of this process alone. Gives the children that it had."""
        children = []
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(self.popen.pid).children(recursive=True)
        self.popen.kill()
        self.popen.wait()
        return children


class Api(Process):
    def __init__(self, environment, folder, key):
        port = free_port()
        super().__init__(["serve", "--port", str(port)], environment, folder / f"api-{port}.log")
        headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=180, trust_env=False)

    def is_ready(self):
        assert self.popen.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success
        return False

    def call(self, method, path, body=None):
        response = self.http.request(method, path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, message="Kettle", **more):
        return self.call("POST", "/v1/chat", {"message": message, **more})


class Installation:
    """Embedded without `urls`. With them, a cluster of API servers and workers."""

    def __init__(self, stack, folder, data, urls, servers=2, workers=1, real_bot=False, auto_update=False):
        self.settings = Settings(data=data, database_url=urls.get("database_url"), redis_url=urls.get("redis_url"))
        self.store = open_store(self.settings.model_copy(update={"auto_update": False}))
        stack.callback(self.store.close)
        self.store.add(facts=[Fact("Kettle", "price", "$49")])
        data.mkdir(exist_ok=True)
        self.trains("passing")

        settings = {"data": data, "auto_update": auto_update, **urls}
        environment = os.environ | {f"TRIPLETALK_{name.upper()}": str(value) for name, value in settings.items()}
        environment |= {"PYTHONPATH": str(ROOT), "REAL_BOT": "yes" if real_bot else ""}
        self.apis = [Api(environment, folder, self.store.admin_key()) for _ in range(servers)]
        self.workers = [Process(["worker"], environment, folder / f"worker-{n}.log") for n in range(workers) if urls]
        self.api = self.apis[0]
        for process in (*self.apis, *self.workers):
            stack.callback(process.kill)
        for api in self.apis:
            stack.callback(api.http.close)
            wait_until(api.is_ready, seconds=900)

    def trains(self, learner):
        (self.settings.data / "learner").write_text(learner)
        (self.settings.data / "go").unlink(missing_ok=True)

    def start_update(self, learner):
        self.trains(learner)
        return self.api.call("POST", "/v1/updates", {})["id"]

    def start_waiting_update(self):
        """An update that is in training until `let_training_end`."""
        update_id = self.start_update("waiting")
        wait_until(lambda: self.store.updates.get(update_id).stage == "waiting")
        return update_id

    def let_training_end(self):
        (self.settings.data / "go").touch()

    def end_of(self, update_id):
        wait_until(lambda: self.store.updates.get(update_id).finished_at, seconds=90)
        return self.api.call("GET", f"/v1/updates/{update_id}")

    @contextmanager
    def traffic(self, clients=2, message="Kettle", pause=0.02):
        """Each client holds one conversation, and goes from server to server."""
        stopping, seen = threading.Event(), Traffic()

        def chat(client):
            turn = client
            while not stopping.wait(pause):
                turn += 1
                body = {"message": message, "conversation_id": f"conversation-of-client-{client:04}"}
                try:
                    seen.responses.append(self.apis[turn % len(self.apis)].http.post("/v1/chat", json=body))
                except httpx.TransportError:
                    seen.responses.append(None)

        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(chat, client) for client in range(clients)]
            try:
                wait_until(lambda: seen.responses, seconds=180)
                yield seen
            finally:
                stopping.set()
            for client in running:
                client.result()
        assert all("$49" in reply["reply"] for reply in seen.replies)


class Traffic:
    def __init__(self):
        self.responses = []

    @property
    def replies(self):
        return [response.json() for response in self.responses if response and response.is_success]

    @property
    def failures(self):
        """By status. None counts the requests that found no server."""
        return Counter(r and r.status_code for r in self.responses if not (r and r.is_success))
