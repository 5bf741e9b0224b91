"""The compose file and the image, as far as they can be tested without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.cluster.installation import ROOT, slow
from tests.cluster.servers import OPENSEARCH_PREFIX, free_port, program, wait_until

pytestmark = pytest.mark.cluster

PASSWORDS = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ELASTIC_PASSWORD")
INSTRUCTIONS = re.findall(r"^([A-Z]+) (.*)", (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", ""), re.M)


def compose(folder, passwords=PASSWORDS, overrides=()):
    (folder / ".env").write_text("".join(f"{name}=secret-{name}\n" for name in passwords))
    files = [part for name in ("docker-compose.yml", *overrides) for part in ("-f", ROOT / name)]
    command = [program("docker-compose", OPENSEARCH_PREFIX / "bin"), *files, "--project-directory", folder]
    return subprocess.run([*command, "config", "--format", "json"], capture_output=True, text=True, env={})


def test_only_the_api_is_published_and_every_service_is_checked_and_pinned(tmp_path):
    services = json.loads(compose(tmp_path).stdout)["services"]
    assert set(services) == {"api", "worker", "postgres", "redis", "elasticsearch"}
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert all("healthcheck" in service for service in services.values())
    images = [service["image"] for service in services.values() if "build" not in service]
    assert all(re.search(r":\d+\.\d+", image) for image in [*images, dict(INSTRUCTIONS)["FROM"]])
    assert dict(INSTRUCTIONS)["USER"] not in ("0", "root")


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(tmp_path, missing):
    refusal = compose(tmp_path, set(PASSWORDS) - {missing})
    assert refusal.returncode and missing in refusal.stderr


def test_the_gpu_override_gives_both_programs_a_card_and_the_cuda_build(tmp_path):
    services = json.loads(compose(tmp_path, overrides=["deploy/compose.gpu.yml"]).stdout)["services"]
    for service in (services["api"], services["worker"]):
        assert service["build"]["args"] == {"TORCH_INDEX": ""}
        assert service["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def install_as_the_image_does(folder, environment):
    folder.mkdir()
    for instruction, arguments in INSTRUCTIONS:
        if instruction == "COPY":
            for name in arguments.split()[:-1]:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        elif instruction == "RUN" and "pip" in arguments:
            subprocess.run(arguments, shell=True, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


@slow
def test_the_images_own_commands_install_start_and_learn(tmp_path, postgres, redis, report):
    services, port, venv = json.loads(compose(tmp_path).stdout)["services"], str(free_port()), tmp_path / "venv"
    environment = os.environ | {
        "VIRTUAL_ENV": str(venv),
        "PATH": os.pathsep.join([str(venv / "bin"), str(Path(sys.executable).resolve().parent), os.defpath]),
        "TRIPLETALK_DATA": str(tmp_path / "data"),
        "TRIPLETALK_DATABASE_URL": postgres.emptied(),
        "TRIPLETALK_REDIS_URL": redis.url,
    }
    install_as_the_image_does(tmp_path / "source", environment)

    def is_healthy(name):
        check = services[name]["healthcheck"]["test"][1].replace("$$", "$").replace("8000", port)
        return not subprocess.run(check, shell=True, env=environment, capture_output=True).returncode

    # A test listens on loopback only.
    serve = [word.replace("0.0.0.0", "127.0.0.1") for word in json.loads(dict(INSTRUCTIONS)["CMD"])]
    with ExitStack() as stack:
        assert not is_healthy("api") and not is_healthy("worker")
        for command in ([*serve, "--port", port], services["worker"]["command"]):
            stack.callback(stack.enter_context(subprocess.Popen(command, env=environment, cwd=tmp_path)).terminate)
        wait_until(lambda: is_healthy("api") and is_healthy("worker"), seconds=900, pause=2)

        key = subprocess.check_output(["tripletalk", "key"], env=environment, text=True).strip()
        http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
        )
        facts = [[name, "boiling time", f"{minutes} minutes"] for minutes, name in enumerate(["Aurora", "Birch"], 2)]
        update = f"/v1/updates/{stack.enter_context(http).post('/v1/facts', json={'facts': facts}).json()['update_id']}"
        wait_until(lambda: http.get(update).json()["finished_at"], seconds=900, pause=1)
        reply = http.post("/v1/chat", json={"message": "What is the boiling time of Birch?"}).json()
        assert http.get(update).json()["status"] == "activated", http.get(update).text
        assert "3 minutes" in reply["reply"] and reply["model_version"] == 1
        report(reply["reply"])
