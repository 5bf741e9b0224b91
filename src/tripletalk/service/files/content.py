"""A file's bytes: unpacked, told apart by format, and decoded."""

import gzip
import io
import re
import zlib
from itertools import islice
from pathlib import PurePath
from typing import BinaryIO

import chardet

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.limits import MAX_FILE_BYTES, check_size
from tripletalk.service.files.options import Format

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][0-9@-~\x80-\xff]*")
_FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".tab": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
}
_SUPPORTED = "Save it as Excel, CSV, JSON, JSON Lines, Turtle, N-Triples, Markdown or plain text."
_RDF = re.compile(r"(?im)^[ \t]*(@?prefix\s+\S*:\s*<|@base\s|<\w+:\S*>\s+<)")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*["{\[\]])')


def unpacked(file: BinaryIO) -> bytes:
    check_size(file.seek(0, io.SEEK_END), "the file")
    file.seek(0)
    packed = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    if not packed:
        return file.read()
    try:
        with gzip.open(file) as content:
            # Seeking measures the content without holding it.
            check_size(content.seek(MAX_FILE_BYTES + 1), "the unpacked file")
            content.seek(0)
            return content.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"the gzip file is damaged or cut short ({error}).") from error


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def _telling(data: bytes) -> bytes:
    """The words beyond ASCII. Among many others, a few Chinese ones would pass for Windows-1252."""
    if data.isascii() or b"\0" in data:
        return data
    return b"".join(data[max(0, m.start() - 1) : m.end()] + b" " for m in islice(_BEYOND_ASCII.finditer(data), 10_000))


class Text:
    """Bytes that are decoded as they are read."""

    def __init__(self, data: bytes, encoding: str | None) -> None:
        encoding = encoding or chardet.detect(_telling(data), include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise InvalidInput(f"this is not a text file or a workbook. {_SUPPORTED}")
        self._data = data
        self.encoding = encoding
        try:
            self.start = self.open().read(65_536)
        except LookupError as error:
            raise InvalidInput(f"there is no text encoding called “{encoding}”.") from error

    def open(self) -> io.TextIOWrapper:
        stream = io.TextIOWrapper(io.BytesIO(self._data), self.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    def format(self, name: str) -> Format:
        named = _FORMAT_OF_SUFFIX.get(PurePath(name.lower().removesuffix(".gz")).suffix)
        lines = [line for line in self.start.splitlines()[:50] if line.strip()]
        # Excel's "Unicode Text" is a table of tabs in a .txt file.
        if named == "text" and len(lines) > 1 and sum("\t" in line.strip() for line in lines) > 0.7 * len(lines):
            return "csv"
        if named:
            return named
        if _RDF.search(self.start):
            return "turtle"
        if self.start.lstrip().startswith(("<", "%PDF", r"{\rtf")):
            raise InvalidInput(f"HTML, XML, PDF and RTF files are not read. {_SUPPORTED}")
        return "json" if _JSON.match(self.start) else "csv"


def check_characters(text: str) -> str:
    """Escapes in JSON and RDF can spell what no database stores."""
    if not text.isprintable() and (found := re.search("[\0\ud800-\udfff]", text)):
        raise InvalidInput(f"the text holds U+{ord(found[0]):04X}, which is not a character.")
    return text
