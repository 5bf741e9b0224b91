"""The text of a spreadsheet cell, in both directions: `read_cell(write_cell(value)) == value`."""

import json
import re

# An apostrophe makes a spreadsheet show the cell as text.
_GUARD = "'"
_INVISIBLE = str.maketrans("\r\xa0\u202f", "\n  ", "\u200b\ufeff")
_FORMULA = re.compile(r"[=@＝＠＋－]|[-+](?![\d.,]*\Z)")
# A spreadsheet that splits on semicolons or tabs would find a cell of its own here.
_INNER_FORMULA = re.compile(r"""[;\t\n][ "]*(=|[-+@][\w.+-]*[(|])""")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


def tidied(text: str) -> str:
    """Without the padding, line ends and invisible characters that saving and pasting leave."""
    if not text.isprintable():
        text = text.replace("\r\n", "\n").translate(_INVISIBLE)
    return text.strip()


def read_cell(cell: str) -> str:
    cell = tidied(cell)
    return _unguarded(cell) if cell[:1] == _GUARD else cell


def write_cell(value: str) -> str:
    if _INNER_FORMULA.search(value) or _CONTROL.search(value):
        return _spelled_out(value)
    cell = _GUARD + value if _FORMULA.match(value) else value
    return cell if read_cell(cell) == value else _spelled_out(value)


def _spelled_out(value: str) -> str:
    """A guarded JSON string, for the rare value that a plain cell would change."""
    literal = json.dumps(value, ensure_ascii=False)
    return _GUARD + re.sub("[;\xa0\u202f\u200b\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", literal)


def _unguarded(cell: str) -> str:
    rest = cell[1:]
    if _FORMULA.match(rest):
        return rest
    if rest.startswith('"'):
        try:
            value: str = json.loads(rest)
            value.encode()
        except ValueError:
            return cell
        return value
    return cell
