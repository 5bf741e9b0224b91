"""The installed program with its real models. Set TRIPLETALK to test another installation's."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

PROGRAM = Path(os.environ.get("TRIPLETALK", Path(sys.executable).with_name("tripletalk")))
# The first start downloads the models.
START_SECONDS = 900


class Server:
    """`tripletalk serve` on a free port, with its data and its log in `folder`."""

    def __init__(self, folder, *arguments, **settings):
        self.folder = folder
        self.arguments = arguments
        self.env = os.environ | {f"TRIPLETALK_{name.upper()}": str(value) for name, value in settings.items()}
        self.env["PATH"] = f"{PROGRAM.parent}{os.pathsep}{self.env['PATH']}"

    def launch(self):
        command = [PROGRAM, "serve", "--port", "0", "--data", "data", *self.arguments]
        with (self.folder / "serve.log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=log, stderr=log)

    def start(self):
        self.launch()
        deadline = time.monotonic() + START_SECONDS
        while not (ready := re.search(r"API +(\S+)/docs", self.log())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log()
            time.sleep(0.1)
        self.url = self.env["TRIPLETALK_URL"] = ready[1]
        self.key = self.run("key").strip()
        headers = {"Authorization": f"Bearer {self.key}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def log(self):
        return (self.folder / "serve.log").read_text()

    def run(self, *arguments):
        return self.execute([PROGRAM, *map(str, arguments)])

    def execute(self, command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=1200)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def call(self, method, path, body=None, **query):
        response = self.http.request(method, path, json=body, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, message, **more):
        return self.call("POST", "/v1/chat", {"message": message, **more})


@pytest.fixture
def server(tmp_path):
    """`server(*arguments, **settings)` gives a `Server` that is not started yet, and stops it after the test."""
    with ExitStack() as stack:

        def prepare(*arguments, **settings):
            prepared = Server(tmp_path, *arguments, **settings)
            stack.callback(prepared.stop)
            return prepared

        yield prepare
