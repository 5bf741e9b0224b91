"""What a stored value looks like."""

from tripletalk.core.text import has_han


def is_prose(value: str) -> bool:
    """Whether the value is a text to quote from, rather than a name or an amount."""
    if has_han(value):
        return len(value) >= 40 or (len(value) >= 12 and value.endswith("。"))
    spaces = value.count(" ")
    return spaces >= 15 or (spaces >= 2 and value.endswith("."))
