"""Finding the part of a message that asks, and the pieces of it that may each ask something."""

import re

from tripletalk.core.frames import ENTITY_SLOT, SLOT
from tripletalk.core.languages.profile import Profile

_MOST_SENTENCES = 4
_MOST_PIECES = 5


def asking_part(masked: str, profile: Profile) -> str:
    """The sentences that ask. "It opens at nine. Where is it?" is not about opening hours."""
    ends = [match.end() for match in re.finditer(profile.text("sentence_end"), masked)]
    sentences = [masked[start:end] for start, end in zip([0, *ends], [*ends, len(masked)], strict=True) if start < end]
    asks = [index for index, sentence in enumerate(sentences) if is_request(sentence, profile)][-_MOST_SENTENCES:]
    if not asks:
        return "".join(sentences[-_MOST_SENTENCES:]).strip()
    kept = set(asks)
    for index in asks:
        # "..., do you know?" asks about what came just before.
        if (
            index
            and not _has_topic(sentences[index], profile)
            and not profile.finder("question_words").search(sentences[index])
        ):
            kept.add(index - 1)
    return "".join(sentences[index] for index in sorted(kept)).strip()


def is_request(text: str, profile: Profile) -> bool:
    return any(profile.finder(key).search(text) for key in ("question_words", "request_words"))


def pieces_of(question: str, profile: Profile) -> list[str]:
    """The whole question and, if it has several, its clauses."""
    pattern = f"{profile.text('sentence_end')}|, |、|{profile.finder('conjunctions').pattern}"
    clauses = [clause.strip() for clause in re.split(pattern, question, flags=re.IGNORECASE)]
    clauses = [c for c in clauses if _has_topic(c, profile) or profile.finder("question_words").search(c)]
    return [question, *clauses[-_MOST_PIECES:]] if len(clauses) > 1 else [question]


def with_stand_in(masked: str, profile: Profile) -> str:
    """The question with a pronoun for the name, as the encoder would have met it."""
    text = re.sub(rf"(?i:\bthe )?[《“\"]?{ENTITY_SLOT}[》”\"]?", ENTITY_SLOT, masked)
    text = re.sub(rf"{ENTITY_SLOT}['’]s?\B|{ENTITY_SLOT}['’]s\b", profile.text("possessive_pronoun"), text)
    return text.replace(ENTITY_SLOT, profile.text("stand_in"))


def _has_topic(text: str, profile: Profile) -> bool:
    return bool(profile.topic_words(SLOT.sub(" ", text)))
