"""What text the store accepts as knowledge."""

from tripletalk.core.errors import InvalidInput

# An entity and its domain must fit in one entry of a PostgreSQL index.
LONGEST_DOMAIN = 100
LONGEST_ENTITY = 500
LONGEST_ATTRIBUTE = 200
LONGEST_VALUE = 20_000


def check_text(field: str, text: str, longest: int = LONGEST_VALUE) -> None:
    if not text or text.isspace():
        raise InvalidInput(f"{field} is blank.")
    if len(text) > longest:
        raise InvalidInput(f"{field} has {len(text):,} characters, and the limit is {longest:,}.")
    if "\0" in text:
        raise InvalidInput(f"{field} holds a NUL character.")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidInput(f"{field} holds broken Unicode.") from None
