"""The limits on an imported file."""

from tripletalk.core.errors import TooLarge

MAX_FILE_BYTES = 512 * 2**20
MAX_NESTING = 20
MAX_COLUMNS = 1_000
MAX_SHEET_CELLS = 30_000_000


def check_size(size: int, what: str) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"{what} is over the limit of {MAX_FILE_BYTES // 2**20} MB. Split it into several files.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise TooLarge(f"the table has more than the limit of {MAX_COLUMNS:,} columns.")


def too_deep() -> TooLarge:
    return TooLarge(f"it is nested deeper than the limit of {MAX_NESTING} levels.")
