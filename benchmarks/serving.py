"""A real server to time."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

KEY = "benchmark-key-0123456789"
PROGRAM = Path(sys.executable).with_name("tripletalk")


class Server:
    def __init__(self, http, process, start_seconds):
        self.http, self.process, self.start_seconds = http, process, start_seconds

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def add(self, facts):
        self.post("/v1/facts", facts=[[fact.entity, fact.attribute, fact.value] for fact in facts], mode="add")

    def timed(self, messages, path="/v1/chat", **more):
        """`messages` is a conversation, or one message's text."""
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        return seconds(lambda: self.post(path, messages=messages, **more))

    def gigabytes(self):
        time.sleep(1.2)  # freed memory goes back once a second
        return self.process.memory_info().rss / 1e9

    def settle(self):
        """Wait for the work that follows a write or a swap."""
        while self.process.cpu_percent(1.2) > 20:
            pass


@contextmanager
def serving(data, threads, cache=False, **variables):
    settings = {"ADMIN_KEY": KEY, "AUTO_UPDATE": "false", "REPLY_CACHE": str(cache), "THREADS": str(threads)}
    environment = os.environ | {f"TRIPLETALK_{name}": value for name, value in settings.items()} | variables
    command, started = [PROGRAM, "serve", "--port", "0", "--data", data], time.perf_counter()
    with (
        tempfile.NamedTemporaryFile("w+") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            while not (ready := re.search(r"API +(\S+)/docs", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.05)
            headers = {"Authorization": f"Bearer {KEY}"}
            with httpx.Client(base_url=ready[1], headers=headers, timeout=600, trust_env=False) as http:
                http.get("/readyz").raise_for_status()
                yield Server(http, psutil.Process(process.pid), time.perf_counter() - started)
        finally:
            process.terminate()


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def spread(times):
    """The median and the 95th percentile, in milliseconds."""
    return statistics.median(times) * 1000, statistics.quantiles(times, n=20, method="inclusive")[-1] * 1000
