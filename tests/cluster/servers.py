"""Real PostgreSQL, Redis and OpenSearch servers, as local processes on free loopback ports."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import psycopg

OPENSEARCH_PREFIX = Path(os.environ.get("OPENSEARCH_PREFIX", "/var/tmp/tripletalk-opensearch"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return result


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    assert found, f"{name} is not installed: run tests/cluster/install-servers"
    return found


class Server:
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="tripletalk-test-"))
        self.process = None
        # PostgreSQL and OpenSearch refuse to run as root.
        nobody = pwd.getpwnam("nobody")
        self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid} if os.geteuid() == 0 else {}
        self._own(self.folder)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        command, environment = self._command()
        with log.open("a") as output:
            self.process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=output, stderr=output, **self._as_user
            )
        wait_until(lambda: self.process.poll() is not None or self._answers(), seconds=180, pause=0.1)
        assert self.process.poll() is None, log.read_text()[-2000:]

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def _own(self, folder):
        if self._as_user:
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, **self._as_user)


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # No checkpoint, so the next start has to recover.

    @property
    def url(self):
        return f"postgresql://tripletalk@127.0.0.1:{self.port}/postgres"

    def emptied(self):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url

    def _tool(self, name):
        return program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def _command(self):
        data = self.folder / "data"
        if not data.exists():
            options = ["-U", "tripletalk", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
            initialise = [self._tool("initdb"), "-D", data, *options]
            subprocess.run(initialise, check=True, capture_output=True, cwd=self.folder, **self._as_user)
        # No test cuts the power, so flushing to the disk (-F turns it off) would only cost time.
        return [self._tool("postgres"), "-F", "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""], None

    def _answers(self):
        probe = [self._tool("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port), "-U", "tripletalk"]
        return subprocess.run(probe).returncode == 0


class Redis(Server):
    """It saves nothing, so it always starts empty."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def _command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""], None


class OpenSearch(Server):
    """Stands in for Elasticsearch, through `opensearch_bridge`. It always starts empty."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def _command(self):
        launcher, home = program("opensearch", OPENSEARCH_PREFIX / "bin"), OPENSEARCH_PREFIX / "libexec/opensearch"
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        config = shutil.copytree(home / "config", self.folder / "config", dirs_exist_ok=True)
        options = ["-Xms256m", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-javaagent:agent/opensearch-agent.jar"]
        (config / "jvm.options").write_text("\n".join([*options, f"-Djava.io.tmpdir={self.folder}"]))
        self._own(self.folder)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(OPENSEARCH_PREFIX / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
        }
        return [launcher, *(f"-E{name}={value}" for name, value in settings.items())], environment

    def _answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/_cluster/health", trust_env=False).is_success
        return False
