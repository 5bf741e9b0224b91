"""Accepts a frame only if it states its facts and nothing else."""

import itertools
import re
from collections.abc import Mapping, Sequence

from tripletalk.chat.asking import is_yes_no, pieces_of
from tripletalk.chat.licences import Licence, content_of, counted_content, licence_of, stems_of
from tripletalk.core.frames import ENTITY_SLOT, SLOT, VALUE_SLOTS, Topic
from tripletalk.core.languages.patterns import patterns_for
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.records import Language
from tripletalk.core.text import words_of

_PAUSE = r"[,.;!，。；！]"
_PUNCTUATION = frozenset(" ,.;:!'-，。；：！、「」")
_LONGEST = 240


def fault_of(frame: str, topics: Sequence[Topic], language: Language, question: str = "") -> str | None:
    """Why the frame may not be said, or None if it may. The question licenses no word but a bare yes or no."""
    profile = profile_of(language)
    frame = _without_offer(frame, profile)
    wanted = [slot for slot, topic in zip(VALUE_SLOTS, topics, strict=False) if not topic.is_flag]
    if sorted(slot for slot in SLOT.findall(frame) if slot != ENTITY_SLOT) != wanted:
        return "a slot is missing, repeated or unknown"
    slip = re.search(profile.text("garbled"), frame)
    if slip and all(slip[0] not in topic.label for topic in topics):
        return f"{slip[0]!r} is a slip"
    if len(frame) > _LONGEST or frame.count(ENTITY_SLOT) > len(topics) or re.search(r">\s*<|>[a-z\d]", frame):
        return "it is garbled"
    licences = [licence_of(topic, language) for topic in topics]
    if set(re.sub(r"\w", "", SLOT.sub("", frame))) - _PUNCTUATION.union(*(licence.marks for licence in licences)):
        return "it has a stray symbol"
    kind, rest = _without_opener(frame, profile)
    if kind and kind not in openers_for(topics, question, profile):
        return "its first word may not answer the question"
    return _fault_of_clauses(rest, topics, licences, profile)


def verified(frame: str, topics: Sequence[Topic], language: Language, question: str) -> str | None:
    """The frame if it may be said. One whose only fault is an unsuitable "Yes," or "Sure," loses that word."""
    profile = profile_of(language)
    kind, rest = _without_opener(frame, profile)
    forms = [frame, profile.sentence(rest.strip())] if kind else [frame]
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
    words = frozenset().union(*(licence_of(topic, language).words for topic in topics))
    return not _is_empty(clause, profile) and content_of(clause, profile) <= words


def _fault_of_clauses(frame: str, topics: Sequence[Topic], licences: list[Licence], profile: Profile) -> str | None:
    """Clauses gather until they state one topic: "for size," and "it has <1>" are one statement."""
    unstated, statement = set(range(len(topics))), ""
    for clause in clauses_of(frame, profile):
        if _is_empty(clause, profile):
            return f"{clause.strip()!r} states no fact"
        statement += clause
        counts = counted_content(statement, profile)
        content = frozenset(counts)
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
        if _repeats(counts, topic, profile):
            return f"it says a word twice beside {topic.label!r}"
        if slots and not _names(statement, content, index, topics, profile):
            return f"{VALUE_SLOTS[index]} is not beside {topic.label!r}"
        if _negations(statement, profile) != _negations(topic.label, profile) + (topic.kind == "no"):
            return f"yes and no are the wrong way round for {topic.label!r}"
        having = profile.finder("having")
        if topic.is_flag and having.match(topic.label) and not having.search(statement):
            return f"it turns {topic.label!r} into something that it is"
        # "The answer is yes" states a flag. In "yes it is", the word answers whatever was asked.
        agreement = profile.space and profile.finder("yes").search(statement)
        if agreement and (topic.kind != "yes" or words_of(statement[agreement.end() :])):
            return "it agrees with something"
        unstated.discard(index)
        statement = ""
    if unstated:
        return f"it does not state {topics[min(unstated)].label!r}"
    return "it says more than the facts" if words_of(statement) else None


def _repeats(counts: Mapping[str, int], topic: Topic, profile: Profile) -> bool:
    """Whether a word occurs more often than in any of the topic's wordings: "outdoor seating outdoors"."""
    says = patterns_for(topic, profile.language).say
    return any(
        count > 1 and all(counted_content(say, profile)[stem] < count for say in says) for stem, count in counts.items()
    )


def _finishes_flag(statement: str, topic: Topic, profile: Profile) -> bool:
    """ "For wifi," names the flag, but its yes or no is still to come."""
    words = stems_of(statement, profile)
    for pattern in patterns_for(topic, profile.language).say:
        lead, *rest = re.split(_PAUSE, pattern, maxsplit=1)
        if rest and ENTITY_SLOT not in lead and words[-len(stems_of(lead, profile)) :] == stems_of(lead, profile):
            return False
    return True


def _names(statement: str, content: frozenset[str], index: int, topics: Sequence[Topic], profile: Profile) -> bool:
    """Whether the statement has one of the topic's cues. A wording without content ("is at <1>") must be verbatim."""
    if content:
        return any(cue and cue <= content for cue in licence_of(topics[index], profile.language).cues)
    tail = statement.partition(VALUE_SLOTS[index])[0].rstrip()
    bare = [say for say in patterns_for(topics[index], profile.language).say if not content_of(say, profile)]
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
    if not words_of(bare) or content_of(bare, profile) or any(slot in bare for slot in VALUE_SLOTS):
        return False
    # "for <E>," leads into a statement, and "it's a no" ends one.
    return not re.search(rf"(?:{ENTITY_SLOT}|\ba (?:yes|no))\W*$", bare)


def _opening(clause: str, profile: Profile) -> str | None:
    kinds = ("yes", "no", "regrets", "courtesies")
    return next((kind for kind in kinds if profile.finder(kind).fullmatch(clause.strip())), None)


def _without_opener(frame: str, profile: Profile) -> tuple[str | None, str]:
    opener, *rest = re.split(_PAUSE, frame, maxsplit=1)
    kind = _opening(opener, profile)
    return kind, "".join(rest) if kind else frame


def openers_for(topics: Sequence[Topic], question: str, profile: Profile) -> tuple[str, ...]:
    """The kinds of word that a reply to this question may begin with."""
    if not any(topic.is_flag for topic in topics):
        checks = any(is_yes_no(piece, profile) for piece in pieces_of(question, profile)[0])
        return ("courtesies",) if profile.finder("question_words").search(question) and not checks else ()
    # A bare yes or no is safe only if the question uses the flag's own words: not for "Is smoking banned?".
    asked, kind = frozenset(stems_of(question, profile)), topics[0].kind
    negated = profile.finder("negations").search(re.sub(profile.text("open_alternatives"), "", question))
    agreed = all(topic.kind == kind and content_of(topic.label, profile) <= asked for topic in topics)
    return (kind,) if agreed and not negated else ()


def _negations(text: str, profile: Profile) -> int:
    return len(profile.finder("negations").findall(re.sub(profile.text("false_negations"), "", text)))
