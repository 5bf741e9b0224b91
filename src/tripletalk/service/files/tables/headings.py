"""What the usual English and Chinese headings mean."""

import re

from tripletalk.core.text import key_of


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_ROLES = {
    "entity": _words("entity entityname subject head name item product 实体 实体名 实体名称 主体 主语 头实体 名称"),
    "attribute": _words(
        "attribute attributename attr predicate property relation field key 属性 属性名 属性名称 关系 谓语 字段"
    ),
    "value": _words("value val attributevalue attrvalue object tail 值 属性值 取值 宾语 客体 尾实体"),
    "unit": _words("unit units 单位"),
    "domain": _words("domain 领域"),
    "valid_from": _words("validfrom 生效日期"),
    "valid_until": _words("validuntil validto 失效日期 截止日期"),
    "answer": _words("answer answers a reply response 答案 回答 答复 回复 答 标准答案"),
}
_QUESTION = re.compile(
    r"(similar|alternat(iv)?e|other)?questions?\d*|q\d*|(标准|相似|常见|扩展)?(问题|问法|提问|问)\d*"
)
_THINGS = "product|item|article|part|model|variant|stock|catalog|catalogue|goods|商品|产品|物料|货品"
_NAME = re.compile(rf"({_THINGS})?(name|名称|名字|名)|entity|实体|品名|姓名|菜名|书名|店名")
_LIKELY_NAME = re.compile(
    rf".*(name|名称|名)|({_THINGS})?(title|标题)|{_THINGS}|dish|service|course|book|film|movie|song|restaurant|hotel"
    "|store|shop|company|person|employee|country|city|place|plan|command|景点|菜品|歌曲|电影|国家|城市|门店|项目"
)
# Best first: customers quote a SKU, but never a database's id.
_KEYS = (
    re.compile(rf"({_THINGS})?sku(code|id|no|number|编码|编号)?|货号"),
    re.compile(rf"({_THINGS})(code|no|nr|number|ref|编号|编码|代码)|code|ref|reference|mpn|编号|编码|型号"),
    re.compile(r"barcode|ean(13)?|upc|gtin|isbn(13)?|asin|(商品)?条形?码"),
    re.compile(rf"({_THINGS})?id|uuid|key"),
)
_PRIVATE = re.compile(
    r"\b(supplier|vendor|wholesale|margin|markup|profit|internal|private|confidential|password|secret|salary|cogs"
    r"|(purchase|buy|buying|cost) price|(unit|landed|purchase|our) cost|cost per item)s?\b"
    r"|成本|进价|进货价|采购价|批发价|供应商|供货商|毛利|利润|内部|密码|工资"
)
# "Internal" is also where things go: storage, dimensions.
_PHYSICAL = re.compile(r"\b(internal|private) (?!note|comment|remark|id|code|ref|use|only)\w|内部(?!备注|编|说明|价)")
_PLAIN_COST = re.compile(r"costs?( \w{3})?")
_PRICE = re.compile(r"price|rrp|msrp|retail|价")
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|(合|总|小)计[:：]?", re.IGNORECASE)


def heading_key(heading: str) -> str:
    """Headings match whatever their case, spacing and punctuation. `Price ($)` is not `Price (€)`, though."""
    return key_of(heading) + "".join(re.findall(r"[$€£¥%+#]", heading))


def roles_of(headings: list[str]) -> dict[str, int]:
    """The column of each role that the headings name."""
    keys = list(map(key_of, headings))
    found = {role: next((word for word in words if word in keys), None) for role, words in _ROLES.items()}
    roles = {role: keys.index(word) for role, word in found.items() if word}
    others = [column for column, key in enumerate(keys) if key and column not in roles.values()]
    if "entity" not in roles and len(others) == 1:
        roles["entity"] = others[0]
    return roles


def question_columns(headings: list[str]) -> list[int]:
    return [column for column, heading in enumerate(headings) if _QUESTION.fullmatch(key_of(heading))]


def is_long(headings: list[str]) -> bool:
    return roles_of(headings).keys() >= {"entity", "attribute", "value"}


def lacks_only_values(headings: list[str]) -> bool:
    keys = set(map(key_of, headings))
    return not is_long(headings) and (keys >= {"entity", "attribute"} or keys >= {"实体", "属性"})


def is_faq(headings: list[str]) -> bool:
    return "answer" in roles_of(headings) and bool(question_columns(headings))


def has_known_layout(headings: list[str]) -> bool:
    return is_long(headings) or is_faq(headings)


def is_name(heading: str) -> bool:
    return _NAME.fullmatch(key_of(heading)) is not None


def is_likely_name(heading: str) -> bool:
    return _LIKELY_NAME.fullmatch(key_of(heading)) is not None


def key_rank(heading: str) -> int | None:
    return next((rank for rank, pattern in enumerate(_KEYS) if pattern.fullmatch(key_of(heading))), None)


def is_known_heading(heading: str) -> bool:
    if len(heading) > 30 or re.search("[,;|\t，]", heading):
        return False
    return is_name(heading) or is_likely_name(heading) or key_rank(heading) is not None


def looks_private(heading: str, neighbours: list[str]) -> bool:
    """A cost is what the business pays only if a price stands beside it."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))
    if _PLAIN_COST.fullmatch(words):
        return any(_PRICE.search(other.lower()) for other in neighbours)
    return _PRIVATE.search(_PHYSICAL.sub("", words)) is not None


def is_total(cell: str) -> bool:
    return _TOTAL.fullmatch(cell) is not None
