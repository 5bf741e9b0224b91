"""Finding the part of a message that asks, and the pieces of it that may each ask something."""

import re
from itertools import pairwise

from tripletalk.chat.rarity import is_listed
from tripletalk.core.frames import ENTITY_SLOT, SLOT
from tripletalk.core.languages.profile import Profile

_MOST_SENTENCES = 4
_MOST_PIECES = 5


def asking_spans(text: str, profile: Profile) -> list[tuple[int, int]]:
    """Where the sentences that ask lie. "It opens at nine. Where is it?" is not about opening hours."""
    spans = _sentences(text, profile)
    asks = [index for index, (start, end) in enumerate(spans) if is_request(text[start:end], profile)]
    kept = set(asks[-_MOST_SENTENCES:] or range(len(spans))[-_MOST_SENTENCES:])
    # "..., do you know?" asks about what came just before.
    kept |= {index - 1 for index in kept if index and not _asks_something(text[slice(*spans[index])], profile)}
    return [spans[index] for index in sorted(kept)]


def asking_part(text: str, profile: Profile) -> str:
    return "".join(text[start:end] for start, end in asking_spans(text, profile)).strip()


def is_request(text: str, profile: Profile) -> bool:
    return any(profile.finder(key).search(text) for key in ("question_words", "request_words"))


def is_yes_no(question: str, profile: Profile) -> bool:
    """Whether it checks one thing, rather than asking for something."""
    return bool(re.search(profile.text("yes_no_question"), question, re.IGNORECASE))


def asks_for_more(text: str, profile: Profile) -> bool:
    rest, count = profile.finder("more").subn(" ", text)
    return bool(count) and set(profile.topic_words(rest)) <= set(profile.topic_words(profile.text("more_fillers")))


def pieces_of(message: str, profile: Profile) -> tuple[list[str], str]:
    """The clauses of the asking part, and a wider text to fall back on if none of them asks for anything.

    That is the whole asking part or, for a bare "how much?", the sentence before it too.
    """
    spans, question = asking_spans(message, profile), asking_part(message, profile)
    pattern = f"{profile.text('sentence_end')}|, |、|{profile.finder('conjunctions').pattern}"
    clauses = [clause.strip() for clause in re.split(pattern, question, flags=re.IGNORECASE)]
    clauses = [clause for clause in clauses if _asks_something(clause, profile)][-_MOST_PIECES:]
    before = [start for start, _ in _sentences(message, profile) if spans and start < spans[0][0]]
    wider = message[before[-1] : spans[-1][1]].strip() if before and not _has_topic(question, profile) else question
    return clauses if len(clauses) > 1 else [question], wider


def with_stand_in(masked: str, profile: Profile) -> str:
    """The question with a pronoun for the name, as the encoder would have met it."""
    # The encoder is cased, and has seen little shouting.
    masked = re.sub(
        r"(?<![\w<-])[A-Z]{2}[A-Za-z]*\b(?!-?\d)", lambda m: m[0].lower() if is_listed(m[0].lower()) else m[0], masked
    )
    text = re.sub(rf"(?i:\bthe )?[《“\"]?{ENTITY_SLOT}[》”\"]?", ENTITY_SLOT, masked)
    text = re.sub(rf"{ENTITY_SLOT} (?:{'|'.join(profile.choices('kinds'))})(?= do| cost|\W*$)", ENTITY_SLOT, text)
    text = re.sub(rf"{ENTITY_SLOT}['’]s?\B|{ENTITY_SLOT}['’]s\b", profile.text("possessive_pronoun"), text)
    return text.replace(ENTITY_SLOT, profile.text("stand_in"))


def _sentences(text: str, profile: Profile) -> list[tuple[int, int]]:
    edges = [0, *(match.end() for match in re.finditer(profile.text("sentence_end"), text)), len(text)]
    return [(start, end) for start, end in pairwise(edges) if start < end]


def _has_topic(text: str, profile: Profile) -> bool:
    return bool(profile.topic_words(SLOT.sub(" ", text)))


def _asks_something(text: str, profile: Profile) -> bool:
    return _has_topic(text, profile) or bool(profile.finder("question_words").search(text))
