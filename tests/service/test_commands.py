import json
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tripletalk.core.settings import Settings
from tripletalk.service.cli import app, client
from tripletalk.service.cli.output import printable
from tripletalk.service.local import find_admin_key, save_admin_key, signposted
from tripletalk.service.server import listen
from tripletalk.store.store import open_store

SHEET = "Name,Price,Colour\nKettle,$49,blue\nMug,$5,red\n"


def invoke(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)


@pytest.fixture
def run(service, monkeypatch):
    """Runs a command that knows only the server's address, as after `serve --data DIR`, and gives its output."""

    def succeeding(*arguments, input=None):
        result = invoke(*arguments, input=input)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.setenv("TRIPLETALK_URL", service.url)
    save_admin_key(service.settings.data, service.key)
    with signposted(service.admin.base_url.port, service.settings.data):
        yield succeeding


def test_a_file_is_previewed_imported_corrected_and_undone(run, service, tmp_path):
    sheet = tmp_path / "价格 list.csv"
    sheet.write_text(SHEET)
    assert "+ Kettle / Price: $49" in run("facts", "import", sheet, "--dry-run")
    assert service.triples() == []
    assert "4 added, 0 replaced" in run("facts", "import", sheet)
    assert service.store.sources.get(str(sheet))

    sheet.write_text(SHEET.replace("$49", "$45"))
    assert "~ Kettle / Price: $49 -> $45" in run("facts", "import", sheet, "--dry-run")
    assert json.loads(run("facts", "import", sheet, "--json"))["replaced"] == 1
    run("facts", "undo")
    assert run("chat", "Kettle price") == "Price: $49.\n"
    assert [change["action"] for change in json.loads(run("facts", "changes", "--json"))["items"]][:2] == [
        "undo",
        "add",
    ]


def test_facts_go_in_and_out_through_pipes(run):
    rows = "entity,attribute,value\n水壶,价格,0072\n"
    run("facts", "import", "-", input=rows)
    assert run("facts", "export") == rows
    assert json.loads(run("facts", "export", "--json"))["value"] == "0072"


def test_adding_listing_and_deleting(run, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    run("facts", "import", "-", input=SHEET)
    run("facts", "add", "Kettle", "Price", "$45", "--mode", "replace")
    assert run("facts", "list", "--entity", "Kettle", "--attribute", "Price").splitlines() == [
        "id\tentity\tattribute\tvalue\tdomain",
        "5\tKettle\tPrice\t$45\tdefault",
    ]
    page = json.loads(run("facts", "list", "--limit", 3, "--json"))
    assert len(page["items"]) == 3 and page["next"]
    assert invoke("facts", "delete").exit_code == invoke("facts", "delete", 5, "--entity", "Mug").exit_code == 1
    assert run("facts", "delete", 5).startswith("1 deleted.")
    assert run("facts", "delete", "--entity", "Mug").startswith("2 deleted.")


def test_a_correction_goes_to_the_entitys_own_domain(run, service):
    service.add(("Mars", "lowest", "0"), domain="sky")
    run("facts", "add", "--mode", "replace", "--", "Mars", "lowest", "-153")
    assert [(fact.domain, fact.value) for fact in service.store.facts.export()] == [("sky", "-153")]
    service.add(("Mars", "price", "$1"), domain="sweets")
    assert "--domain: sky, sweets" in invoke("facts", "add", "Mars", "colour", "red").stderr


def test_lines_of_input_are_one_conversation(run, service):
    service.add(("Kettle", "price", "$49"), ("Kettle", "colour", "blue"))
    assert run("chat", input="Kettle price\n\nand the colour\n") == "price: $49.\ncolour: blue.\n"
    assert "1: Kettle / price: $49" in run("chat", "Kettle price", "--facts")


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_stored_text_cannot_style_or_control_the_terminal(run, service, monkeypatch, terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    value = "[/red]:smile:\x1b[2J\x9b\r"
    service.add(("Kettle", "note", value))
    for output in (run("facts", "list"), run("chat", "Kettle note", "--facts")):
        assert r"[/red]:smile:\u001b[2J\u009b\u000d" in output
    assert json.loads(run("facts", "list", "--json"))["items"][0]["value"] == value


@given(st.text())
def test_printed_json_stays_the_same_json(text):
    printed = printable(json.dumps(text, ensure_ascii=False))
    assert json.loads(printed) == text
    assert not any(ord(character) < 32 or 127 <= ord(character) < 160 for character in printed)


@pytest.mark.parametrize(
    ("verdict", "exit_code", "told"), [("passed", 0, "activated, version 1"), ("rejected", 1, "rejected")]
)
def test_waiting_for_an_update_ends_with_its_report(run, service, verdict, exit_code, told):
    assert run("updates", "start", "--strategy", "template") == "Update 1: queued.\n"
    worker = threading.Timer(0.2, service.train, [verdict])
    worker.start()
    result = invoke("updates", "show", "--wait")
    worker.join()
    assert (result.exit_code, result.stdout) == (exit_code, f"Update 1: {told}.\nNothing got worse.\n")


def test_cancelling_rolling_back_and_activating(run, service):
    service.train()
    run("updates", "start")
    assert run("updates", "cancel", 2).startswith("Update 2: cancelled.")
    assert [line.split("\t")[2] for line in run("updates", "list").splitlines()] == ["status", "cancelled", "activated"]
    assert run("versions", "rollback").startswith("Version 0 is active.")
    assert run("versions", "activate", 1) == "Version 1 is active.\n"
    assert [v["id"] for v in json.loads(run("versions", "list", "--json"))["items"] if v["active"]] == [1]


def test_erasing(run, service):
    service.ask("I am pat@example.com")
    assert run("erase", "pat@example.com", "--dry-run").startswith("Dry run, nothing erased.")
    assert run("erase", "pat@example.com").startswith("Erased from:")
    assert run("erase", "pat@example.com") == "Not found.\n"


def test_a_backup_of_the_running_server_restores_into_another_folder(run, service, tmp_path):
    service.add(("Kettle", "price", "$49"))
    run("backup", tmp_path / "backup.db")
    run("restore", tmp_path / "backup.db", "--data", tmp_path / "restored")
    assert invoke("restore", tmp_path / "backup.db", "--data", tmp_path / "restored").exit_code == 1
    assert (
        "Stop it first"
        in invoke("restore", tmp_path / "backup.db", "--replace", "--data", service.settings.data).stderr
    )
    with closing(open_store(Settings(data=tmp_path / "restored"))) as restored:
        assert [fact.value for fact in restored.facts.export()] == ["$49"]


def test_a_backup_of_a_folder_without_data_is_refused(tmp_path):
    result = invoke("backup", tmp_path / "backup.db", "--data", tmp_path / "mistyped")
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])


def test_failures_are_one_line_that_says_what_to_do(run, monkeypatch):
    assert invoke("updates", "show", 9).stderr == "Error: There is no update 9.\n"
    assert "not valid Unicode" in invoke("facts", "list", "\udcff").stderr
    monkeypatch.setenv("TRIPLETALK_ADMIN_KEY", "some-other-key-0123")
    assert "Set TRIPLETALK_ADMIN_KEY" in invoke("facts", "list").stderr
    with listen("127.0.0.1", 0) as listener:
        monkeypatch.setenv("TRIPLETALK_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
    assert "Start it with `tripletalk serve`" in invoke("chat", "hello").stderr


def test_a_worker_without_the_cluster_extra_says_so():
    program = "import sys; sys.modules['celery'] = None; from tripletalk.service.cli import app; app()"
    done = subprocess.run([sys.executable, "-c", program, "worker"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "`cluster` extra" in done.stderr


def test_the_saved_key_is_private_and_only_for_this_machine(run, service):
    assert run("key") == f"{service.key}\n"
    assert (service.settings.data / "admin.key").stat().st_mode & 0o077 == 0
    assert find_admin_key(Settings(data=service.settings.data, url="https://bot.example")) is None


def test_client_commands_import_nothing_heavy():
    probe = "import sys, tripletalk.service.cli; print({'torch', 'sqlalchemy', 'fastapi', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
