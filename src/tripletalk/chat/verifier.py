"""Accepts a frame only if it states its facts and nothing else."""

import itertools
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tripletalk.chat.asking import is_yes_no, pieces_of
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic
from tripletalk.core.languages.patterns import patterns_for
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language
from tripletalk.core.text import has_han, words_of

_PAUSE = r"[,.;!，。；！]"
_PUNCTUATION = frozenset(" ,.;:!'-，。；：！、“”")
_LONGEST = 240


class _Licence(NamedTuple):
    """The words that one topic lets a frame use. Any one of `cues` names the topic in full."""

    words: frozenset[str]
    cues: tuple[frozenset[str], ...]
    marks: frozenset[str]


def fault_of(frame: str, topics: Sequence[Topic], language: Language, question: str = "") -> str | None:
    """Why the frame may not be said, or None if it may. The question licenses no word but a bare yes or no."""
    profile = profile_of(language)
    frame = _without_offer(frame, profile)
    wanted = [slot for slot, topic in zip(VALUE_SLOTS, topics, strict=False) if not topic.is_flag]
    if sorted(slot for slot in SLOT.findall(frame) if slot != ENTITY_SLOT) != wanted:
        return "a slot is missing, repeated or unknown"
    if len(frame) > _LONGEST or frame.count(ENTITY_SLOT) > len(topics) or re.search(r">\s*<|>[a-z\d]", frame):
        return "it is garbled"
    licences = [_licence(topic, language) for topic in topics]
    if set(re.sub(r"\w", "", SLOT.sub("", frame))) - _PUNCTUATION.union(*(licence.marks for licence in licences)):
        return "it has a stray symbol"
    opener, *rest = re.split(_PAUSE, frame, maxsplit=1)
    if kind := _opening(opener, profile):
        if not _may_open_with(kind, topics, question, profile):
            return f"{opener!r} may not answer the question"
        frame = "".join(rest)
    return _fault_of_clauses(frame, topics, licences, profile)


def verified(frame: str, topics: Sequence[Topic], language: Language, question: str) -> str | None:
    """The frame if it may be said. One whose only fault is an unsuitable "Yes," or "Sure," loses that word."""
    opener, *rest = re.split(_PAUSE, frame, maxsplit=1)
    profile = profile_of(language)
    forms = [frame, *([profile.sentence(rest[0].strip())] if rest and _opening(opener, profile) else [])]
    return next((form for form in forms if fault_of(form, topics, language, question) is None), None)


def clauses_of(text: str, profile: Profile) -> list[str]:
    """Split after each pause and before each conjunction. The pieces join to give the text."""
    cuts = {match.end() for match in re.finditer(f"{_PAUSE}+", text)}
    cuts |= {match.start() for match in profile.finder("conjunctions").finditer(text)}
    edges = [0, *sorted(cuts), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(edges) if start < end]


def is_licensed(clause: str, topics: Sequence[Topic], language: Language) -> bool:
    """Whether every word is conversational, a negation or a wording of one of the topics."""
    profile = profile_of(language)
    if _opening(re.sub(_PAUSE, "", clause), profile) in ("yes", "no"):
        return any(topic.is_flag for topic in topics)
    words = frozenset().union(*(_licence(topic, language).words for topic in topics))
    return not _is_empty(clause, profile) and _content(clause, profile) <= words


def _fault_of_clauses(frame: str, topics: Sequence[Topic], licences: list[_Licence], profile: Profile) -> str | None:
    """Clauses gather until they state one topic: "for size," and "it has <1>" are one statement."""
    unstated, statement = set(range(len(topics))), ""
    for clause in clauses_of(frame, profile):
        if _is_empty(clause, profile):
            return f"{clause.strip()!r} states no fact"
        statement += clause
        content = _content(statement, profile)
        slots = [VALUE_SLOTS.index(slot) for slot in SLOT.findall(statement) if slot != ENTITY_SLOT]
        flags = [i for i in unstated if topics[i].is_flag and any(cue and cue <= content for cue in licences[i].cues)]
        if len(slots) > 1:
            return "two values share a clause"
        if not slots and not (flags and _finishes_flag(statement, topics[flags[0]], profile)):
            continue
        index = slots[0] if slots else max(flags, key=lambda i: len(licences[i].words & content))
        topic, licence = topics[index], licences[index]
        if extra := content - licence.words:
            return f"nothing supports {min(extra)!r} beside {topic.label!r}"
        if slots and not _names(statement, content, index, topics, profile):
            return f"{VALUE_SLOTS[index]} is not beside {topic.label!r}"
        if _negations(statement, profile) != _negations(topic.label, profile) + (topic.kind == "no"):
            return f"yes and no are the wrong way round for {topic.label!r}"
        having = profile.finder("having")
        if topic.is_flag and having.match(topic.label) and not having.search(statement):
            return f"it turns {topic.label!r} into something that it is"
        if topic.kind != "yes" and profile.space and profile.finder("yes").search(statement):
            return "it agrees with something"
        unstated.discard(index)
        statement = ""
    if unstated:
        return f"it does not state {topics[min(unstated)].label!r}"
    return "it says more than the facts" if words_of(statement) else None


def _finishes_flag(statement: str, topic: Topic, profile: Profile) -> bool:
    """ "For wifi," names the flag, but its yes or no is still to come."""
    words = _stems(statement, profile)
    for pattern in patterns_for(topic, profile.language).say:
        lead, *rest = re.split(_PAUSE, pattern, maxsplit=1)
        if rest and ENTITY_SLOT not in lead and words[-len(_stems(lead, profile)) :] == _stems(lead, profile):
            return False
    return True


def _names(statement: str, content: frozenset[str], index: int, topics: Sequence[Topic], profile: Profile) -> bool:
    """Whether the statement has one of the topic's cues. A wording without content ("is at <1>") must be verbatim."""
    if content:
        return any(cue and cue <= content for cue in _licence(topics[index], profile.language).cues)
    tail = statement.partition(VALUE_SLOTS[index])[0].rstrip()
    bare = [say for say in patterns_for(topics[index], profile.language).say if not _content(say, profile)]
    endings = (say.partition("{v}")[0].rpartition("}")[2].strip() for say in bare)
    return any(ending and tail.endswith(ending) for ending in endings)


def _without_offer(frame: str, profile: Profile) -> str:
    """A reply may end by asking whether there is anything else."""
    match = re.fullmatch(r"(.+[.。]) ?([^.。<]+)[?？]", frame)
    if (
        match
        and profile.finder("offer_marks").search(match[2])
        and not profile.finder("offer_words").sub("", match[2]).strip()
    ):
        return match[1]
    return frame


def _is_empty(clause: str, profile: Profile) -> bool:
    """A clause such as "it is" or "they don't" agrees or disagrees with whatever was asked."""
    bare = profile.finder("conjunctions").sub("", clause)
    if not words_of(bare) or _content(bare, profile) or any(slot in bare for slot in VALUE_SLOTS):
        return False
    # "for <E>," leads into a statement, and "it's a no" ends one.
    return not re.search(rf"(?:{ENTITY_SLOT}|\ba (?:yes|no))\W*$", bare)


def _opening(clause: str, profile: Profile) -> str | None:
    kinds = ("yes", "no", "regrets", "courtesies")
    return next((kind for kind in kinds if profile.finder(kind).fullmatch(clause.strip())), None)


def _may_open_with(kind: str, topics: Sequence[Topic], question: str, profile: Profile) -> bool:
    if kind == "regrets":
        return False  # A no is not always bad news.
    if kind == "courtesies":
        checks = any(is_yes_no(piece, profile) for piece in pieces_of(question, profile)[0])
        asks_openly = bool(profile.finder("question_words").search(question)) and not checks
        return asks_openly and not any(topic.is_flag for topic in topics)
    # A bare yes or no is safe only if the question uses the flag's own words: not for "Is smoking banned?".
    asked = frozenset(_stems(question, profile))
    negated = profile.finder("negations").search(re.sub(r"(.)[不没]\1|是否|能否| or not", "", question))
    return not negated and all(topic.kind == kind and _content(topic.label, profile) <= asked for topic in topics)


def _negations(text: str, profile: Profile) -> int:
    return len(profile.finder("negations").findall(re.sub("不过|是否(?!定)|能否|可否|有无", "", text)))


def _stems(text: str, profile: Profile, without: frozenset[str] = frozenset()) -> list[str]:
    words = words_of(re.sub(r"n't|<.>|\{\w+\}", " ", text))
    return [profile.stem(word.text) for word in words if word.text not in without]


def _content(text: str, profile: Profile) -> frozenset[str]:
    if not profile.space:
        text = _chinese_filler(profile).sub(" ", text)
    return frozenset(_stems(text, profile, _filler(profile)))


@cache
def _filler(profile: Profile) -> frozenset[str]:
    words = (*profile.choices("conversational"), *profile.choices("negations"), *profile.choices("yes"))
    return frozenset(word for word in words if not has_han(word))


@cache
def _chinese_filler(profile: Profile) -> re.Pattern[str]:
    words = (*profile.choices("conversational"), *profile.choices("negations"))
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


@lru_cache(maxsize=8192)
def _licence(topic: Topic, language: Language) -> _Licence:
    profile = profile_of(language)
    statements = patterns_for(topic, language).say
    cues = tuple(dict.fromkeys(_content(statement, profile) for statement in statements))
    return _Licence(frozenset().union(*cues), cues, frozenset(re.sub(r"\w", "", topic.label)))
