"""Search terms. They are made here, so that every search engine sees the same ones."""

import re

from tripletalk.core.text import HAN, fold, has_han

_RUN = re.compile(rf"[{HAN}]+|[^\W_{HAN}]{{1,60}}")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ing|ed|es|e|y|(?<!s)s)$")


def terms_of(text: str) -> list[str]:
    """Words without their English endings, and Chinese characters both singly and in pairs."""
    terms: list[str] = []
    for run in _RUN.findall(fold(text)):
        if has_han(run):
            terms += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
        else:
            terms.append(_ENDING.sub("", run))
    return terms
