"""Reading users' files into knowledge, and writing facts back out."""

from tripletalk.service.files.export import ExportFormat, export_facts
from tripletalk.service.files.limits import MAX_FILE_BYTES
from tripletalk.service.files.options import Format, Layout, ReadOptions
from tripletalk.service.files.reader import read_file
from tripletalk.service.files.reading import Description, Reading

__all__ = [
    "MAX_FILE_BYTES",
    "Description",
    "ExportFormat",
    "Format",
    "Layout",
    "ReadOptions",
    "Reading",
    "export_facts",
    "read_file",
]
