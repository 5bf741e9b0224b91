"""Runs the `console` and `python` blocks of the README and the API guide, in order, against the sample."""

import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ("README.md", "docs/api.md")
DOCUMENTED_URL = "http://127.0.0.1:8000"


def examples(page):
    """Each command with the output that the page shows for it."""
    for kind, block in re.findall(r"^```(console|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "python":
            yield [sys.executable, "-c", block], " ".join(re.findall("  # (.*)", block))
            continue
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            yield ["bash", "-c", command], shown


def figures(text):
    """The model may word a reply differently, but its figures are exact."""
    return set(re.findall(r"\d+(?:\.\d+)?", text))


def test_the_documented_examples_work(server, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    bot = server("--sample", auto_update=False)
    bot.start()
    suggested = re.findall(r'chat "(.*)"', bot.log())
    assert [bot.ask(question)["facts"][0]["value"] for question in suggested] == ["Nairobi", "1532.7米"]

    for page in PAGES:
        found = list(examples((ROOT / page).read_text().replace(DOCUMENTED_URL, bot.url)))
        assert len(found) >= 4
        for command, shown in found:
            output = bot.execute(command)
            assert figures(shown) <= figures(output), (command, output)
            assert ('"error"' in shown) == ('"error"' in output), (command, output)
