"""The reference pages keep up with the code."""

import re
import subprocess
import sys
from pathlib import Path

from tripletalk.core.settings import PREFIX, Settings

ROOT = Path(__file__).parents[2]


def test_the_command_line_reference_is_current(tmp_path):
    generate = ["typer", "tripletalk.service.cli", "utils", "docs", "--name", "tripletalk", "--title", "Command line"]
    subprocess.run([sys.executable, "-m", *generate, "--output", tmp_path / "cli.md"], check=True)
    assert (ROOT / "docs/cli.md").read_text() == (tmp_path / "cli.md").read_text(), "run `make docs`"


def test_every_setting_is_documented():
    documented = re.findall(rf"^\| `{PREFIX}(\w+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


def test_every_call_is_in_the_api_guide(shared_service):
    guide = (ROOT / "docs/api.md").read_text()
    paths = {re.sub(r"/({id}|tripletalk)$", "", path) for path in shared_service.app.openapi()["paths"]}
    assert [path for path in paths if path not in guide] == []


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        targets = re.findall(r"\]\((?!https?:)([\w./-]+)(?:#[\w-]*)?\)", page.read_text())
        assert [target for target in targets if not (page.parent / target).exists()] == [], page.name
