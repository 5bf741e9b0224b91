"""Plain text and Markdown, cut into passages."""

import re

from markdown_it import MarkdownIt

from tripletalk.core.errors import TooLarge
from tripletalk.core.text import has_han
from tripletalk.store.checks import LONGEST_VALUE

_SENTENCE_END = re.compile(r"""[.!?。！？…]["'”’)）]*$""")
_FRONT_MATTER = re.compile(r"\A---\s*\n.*?\n---\s*\n", re.DOTALL)
_SHORTEST_WRAPPED_LINE = 60


def text_passages(text: str) -> list[str]:
    """A passage is a line, together with the lines that it was wrapped onto."""
    passages: list[list[str]] = []
    previous = ""
    for line in map(str.strip, text.splitlines()):
        if line and _continues(previous, line):
            passages[-1].append(line)
        elif line:
            passages.append([line])
        previous = line
    return list(map(_passage, passages))


def markdown_passages(text: str) -> list[str]:
    """The text of each paragraph and list item. Headings, tables and code state no sentence."""
    tokens = MarkdownIt().enable("table").parse(_FRONT_MATTER.sub("", text))
    paragraphs = (tokens[place + 1] for place, token in enumerate(tokens) if token.type == "paragraph_open")
    texts = (
        "".join(
            "\n" if part.type.endswith("break") else part.content
            for part in paragraph.children or ()
            if part.type not in ("image", "html_inline")
        )
        for paragraph in paragraphs
    )
    return [_passage(text.strip().splitlines()) for text in texts if text.strip()]


def _continues(previous: str, line: str) -> bool:
    if not previous or _SENTENCE_END.search(previous):
        return False
    return line[0].islower() or (len(previous) >= _SHORTEST_WRAPPED_LINE and not has_han(previous))


def _passage(lines: list[str]) -> str:
    passage = ("" if has_han(lines[0][-1:]) else " ").join(lines)
    if len(passage) > LONGEST_VALUE:
        raise TooLarge(f"the passage “{passage[:40]}…” is over the limit of {LONGEST_VALUE:,} characters.")
    return passage
