"""Pages of lists that the store gives whole."""

from collections.abc import Sequence
from typing import TypeVar

from tripletalk.service.schemas.fields import Paging
from tripletalk.store.records import Page
from tripletalk.store.sql import read_cursor

T = TypeVar("T")


def page_of(items: Sequence[T], paging: Paging) -> Page[T]:
    start = read_cursor(paging.cursor) if paging.cursor else 0
    end = start + paging.limit
    return Page(list(items[start:end]), str(end) if end < len(items) else None)
