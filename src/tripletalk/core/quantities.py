"""Reading amounts, units and dates, so that values can be compared."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

ANY_UNIT = "*"
CURRENCIES = ("dollar", "euro", "sterling", "yuan")

# Units of one dimension by their size. Currencies are never converted.
_DIMENSIONS: dict[str, dict[float, str]] = {
    "mass": {
        0.001: "mg 毫克",
        1: "g gram grams 克",
        28.3495: "oz ounce ounces",
        453.592: "lb lbs pound pounds 磅",
        500: "斤",
        1e3: "kg kilo kilos kilogram kilograms 公斤 千克",
        1e6: "t ton tons tonne tonnes 吨",
    },
    "length": {
        0.001: "mm 毫米",
        0.01: "cm 厘米",
        0.0254: "in inch inches 英寸",
        0.3048: "ft foot feet",
        1: "m metre metres meter meters 米",
        1e3: "km kilometres kilometers 公里 千米",
        1609.34: "mi mile miles 英里",
    },
    "area": {1: "m2 sqm 平方米 平米", 1e4: "ha hectares 公顷", 1e6: "km2 平方公里 平方千米"},
    "volume": {0.001: "ml 毫升", 0.01: "cl", 1: "l litre litres liter liters 升", 3.78541: "gal gallon gallons"},
    "time": {
        1: "s sec second seconds 秒",
        60: "min mins minute minutes 分 分钟",
        3600: "h hr hrs hour hours 小时 个小时",
        86400: "day days 天",
        604800: "week weeks 周",
        2629800: "month months 个月",
        31557600: "yr year years 年",
    },
    "data": {1e3: "kb", 1e6: "mb", 1e9: "gb", 1e12: "tb"},
    "power": {1: "w watt watts 瓦", 1e3: "kw 千瓦"},
    "dollar": {1: "$ us$ usd dollar dollars bucks 美元"},
    "euro": {1: "€ eur euro euros 欧元"},
    "sterling": {1: "£ gbp 英镑"},
    "yuan": {1: "¥ cny rmb yuan 元 块 块钱"},
}
_UNITS = {
    unit: (dimension, size)
    for dimension, sizes in _DIMENSIONS.items()
    for size, units in sizes.items()
    for unit in units.split()
}
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9, "万": 1e4, "亿": 1e8}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_AMOUNT = re.compile(
    r"(?P<sign>(?:us)?\$|[€£¥]|(?:usd|eur|gbp|cny|rmb)\b)?\s?(?<![a-z\d.,])"
    r"(?P<number>(?:(?<!\w)-)?\d+(?:[.,]\d+| \d{3}(?!\d))*(?:e[-+]?\d{1,2})?)"
    rf"\s?(?:(?P<scale>{'|'.join(_SCALES)})(?![a-z]))?\s?(?:(?P<unit>{_UNIT})(?![a-z]))?"
)
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = [
    re.compile(r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?)(?!\d)"),
    re.compile(r"(?P<year>\d{4})年(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?)?"),
    re.compile(rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th)? )?{_MONTH},? (?P<year>\d{{4}})"),
    re.compile(rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})"),
]


class Quantity(NamedTuple):
    """An amount in its dimension's base unit. A date is a fractional year without a dimension, like a bare year."""

    amount: float
    dimension: str = ""
    is_date: bool = False


def quantity_of(value: str) -> Quantity | None:
    """None unless the whole value is one amount or date: a range, or a text with several prices, is not."""
    text = re.sub(r"^(about|approx\.?|ca\.|~|约|大约)\s*", "", _normal(value).strip().rstrip(".。"))
    if text in ("free", "免费"):
        return Quantity(0, ANY_UNIT)
    if len(text) > 60:
        return None
    found = list(quantities_in(text))
    if not found or len({quantity.dimension for quantity, _ in found}) > 1:
        return None
    spans = [span for _, span in found]
    if spans[0][0] or any(text[a[1] : b[0]].strip() for a, b in itertools.pairwise(spans)):
        return None
    first, rest = found[0][0], text[spans[-1][1] :].strip()
    if re.search(r"\d", rest) or (len(found) > 1 and first.dimension not in ("time", "length", "mass")):
        return None
    # An unknown unit, as in "12 seats" or "$9 a month", is a dimension of its own.
    return Quantity(sum(quantity.amount for quantity, _ in found), first.dimension + rest.rstrip("s"), first.is_date)


def quantities_in(text: str) -> Iterator[tuple[Quantity, tuple[int, int]]]:
    """Each amount and date with its span in the lower-cased NFKC text."""
    text, position = _normal(text), 0
    dates = {match.start(): match for pattern in _DATES for match in pattern.finditer(text)}
    for start, match in sorted({**{m.start(): m for m in _AMOUNT.finditer(text)}, **dates}.items()):
        if match.start("number" if match.re is _AMOUNT else 0) < position:
            continue
        if match.re is _AMOUNT and not match["sign"] and match.start("number") in dates:
            continue
        quantity = _amount(match) if match.re is _AMOUNT else _date(match)
        if quantity:
            position = match.end()
            yield quantity, (start, position)


def comparable(a: Quantity, b: Quantity) -> bool:
    return a.dimension == b.dimension or ANY_UNIT in (a.dimension, b.dimension)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-")


def _amount(match: re.Match[str]) -> Quantity | None:
    digits = match["number"].replace(" ", "")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"-?[1-9]\d{0,2}((\.\d{3}){2,}|(\.\d{3})+,\d+)|-?\d+,\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if "," in digits or digits.count(".") > 1:
        return None
    dimension, size = _UNITS.get(match["sign"] or match["unit"], ("", 1))
    return Quantity(float(digits) * _SCALES.get(match["scale"], 1) * size, dimension)


def _date(match: re.Match[str]) -> Quantity:
    parts = match.groupdict()
    month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"] or 1)
    return Quantity(int(parts["year"]) + ((month - 1) * 31 + int(parts["day"] or 1) - 1) / 372, is_date=True)
