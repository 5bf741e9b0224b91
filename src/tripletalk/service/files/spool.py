"""A long sequence kept on disk, so that a large file needs little memory."""

import marshal
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

Item = TypeVar("Item", bound=tuple[Any, ...])
_BATCH = 5_000


class Spool(Generic[Item]):
    """Append plain tuples of built-in types, then iterate any number of times."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the spool)
        weakref.finalize(self, self._file.close)
        self._extents: list[tuple[int, int]] = []
        self._batch: list[Item] = []
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        self._batch.append(item)
        if len(self._batch) == _BATCH:
            start = self._file.seek(0, 2)
            self._extents.append((start, self._file.write(marshal.dumps(self._batch))))
            self._batch = []

    def __len__(self) -> int:
        return len(self._extents) * _BATCH + len(self._batch)

    def __iter__(self) -> Iterator[Item]:
        for start, size in self._extents:
            self._file.seek(start)
            yield from marshal.loads(self._file.read(size))
        yield from self._batch
