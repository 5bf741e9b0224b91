"""A workbook's numbers and dates, as their format shows them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from ssf import SSF

# A format's code, or the number of a built-in one.
NumberFormat = str | int

# These built-in formats follow the computer's region, so the file does not say how they look.
_REGIONAL_DATES = frozenset({14, 22, *range(27, 37), *range(50, 59)})
_REGIONAL_CURRENCIES = {5: 3, 6: 3, 7: 4, 8: 4, 42: 3, 44: 4}


@lru_cache(maxsize=65_536, typed=True)
def shown(value: float | date | time | timedelta, number_format: NumberFormat | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if number_format is None or number_format in _REGIONAL_DATES:
        return _plain(value)
    if isinstance(number_format, int):
        number_format = _REGIONAL_CURRENCIES.get(number_format, number_format)
    try:
        return " ".join(_formatter().format(number_format, value).split())
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError):
        # Spreadsheets show a value whose format they do not understand in the general one too.
        return _plain(value)


def _plain(value: float | date | time | timedelta) -> str:
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="seconds" if value.second else "minutes").replace("T", " ")
    if isinstance(value, date | timedelta):
        return str(value)
    # Excel keeps 15 digits, which hides the noise in 0.1 + 0.2. A bar code never takes an exponent.
    return str(int(value)) if abs(value) < 2**53 and value == int(value) else f"{Decimal(f'{value:.15g}'):f}"


@cache
def _formatter() -> SSF:
    # Its locale support does not work with current releases of Babel.
    return SSF(errors="raise", locale_support=False)
