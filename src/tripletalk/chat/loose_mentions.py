"""Finding names that are misspelled or given in part, and telling them from other typos."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA, Hamming

from tripletalk.chat.catalogue import Catalogue
from tripletalk.chat.mentions import STRONG, Mention, Span, is_asking, longest_only, masked, spans_of, strength_of
from tripletalk.chat.rarity import is_odd
from tripletalk.chat.spelling import odd_words
from tripletalk.core.languages.profile import Profile, profile_of
from tripletalk.core.names import BACKWARDS, short_name, sound_key
from tripletalk.core.text import has_han, key_of, words_of
from tripletalk.store.protocols import Name

_NEIGHBOURS = 24
_MOST_SPANS = 16
_LEAST_SURPRISE = 4.0


def misspelled_mentions(text: str, catalogue: Catalogue, exact: Sequence[Mention]) -> list[Mention]:
    """Typos in words that no dictionary has, and Chinese homophones. Numbers and short codes must be exact."""
    spans = [span for span in spans_of(text, 12) if len(span.words) <= 5 or has_han(span.key)]
    explained = {word.text for mention in exact for word in words_of(text[mention.start : mention.end])}
    spans = [span for span in spans if not any(m.start <= span.start and span.end <= m.end for m in exact)]
    by_sound = {sound_key(span.key): span for span in spans if has_han(span.key) and len(span.key) >= 3}
    found = [
        (by_sound[name.key], name)
        for name in catalogue.knowledge.names(by_sound.keys())
        if 0 < Hamming.normalized_distance(by_sound[name.key].key, _key(name)) < 0.45
    ]
    function_words = profile_of("en").function_words
    suspects = [
        span
        for span in spans
        if not has_han(span.key)
        and span.words[-1].text not in function_words
        and any(is_odd(w.text) and w.text not in explained for w in span.words)
    ][-_MOST_SPANS:]
    # One half of a name with one typo is intact, and with two typos its first or last letters often are.
    ends = {
        mark + key[:n]
        for s in suspects
        for mark, key in (("", s.key), (BACKWARDS, s.key[::-1]))
        for n in (3, len(key) // 2)
    }
    for name in catalogue.knowledge.names_starting(
        {end for end in ends if len(end.lstrip(BACKWARDS)) > 1}, _NEIGHBOURS
    ):
        found += [(span, name) for span in suspects if _is_typo(span, name)]
    return longest_only(_grouped(text, found, least=STRONG))


def respelled(text: str, catalogue: Catalogue, mentions: Sequence[Mention]) -> str:
    """With the typos in its asking words mended. What is or may be a name stays as it was typed."""
    odd = odd_words(masked(text, mentions))
    if not odd:
        return text
    names = " ".join(text[m.start : m.end] for m in (*mentions, *partial_mentions(text, catalogue)))
    typos = [word for word in odd if word not in names and (word.islower() or text.startswith(word))]
    return catalogue.speller.mend_words(text, typos)


def partial_mentions(text: str, catalogue: Catalogue) -> list[Mention]:
    """The beginning or the end of a name, when nothing beside it suggests another name."""
    spans = [span for span in spans_of(text, 8) if _stands_alone(text, span, catalogue)][-_MOST_SPANS:]
    prefixes = {prefix for span in spans for prefix in (span.key, BACKWARDS + span.key[::-1])}
    found = []
    for name in catalogue.knowledge.names_starting(prefixes, _NEIGHBOURS):
        own = [word.text for word in words_of(short_name(name.text))]
        for span in spans:
            said = [word.text for word in span.words]
            # "VX" says nothing about which VX-2041, and "2041" is no name at all.
            if said in (own[: len(said)], own[-len(said) :]) and len(span.key) * 4 >= len("".join(own)):
                found.append((span, name))
    return longest_only(_grouped(text, found))


def partial_values(text: str, catalogue: Catalogue) -> list[Mention]:
    """A value without a last word that its attribute's values often have: "jazz" for "jazz music". Or its
    plural or singular."""
    endings = {
        key_of(" ".join(words[-n:]))
        for attribute in catalogue.attributes.values()
        for words in map(str.split, attribute.samples)
        for n in (1, 2)
        if len(words) > n and words[-n].islower() and is_asking(" ".join(words[-n:]), catalogue)
    }
    spans = [span for span in spans_of(text, 3) if not has_han(span.key) and not span.key.isdigit()][:60]
    by_key = {span.key + ending: span for span in spans for ending in sorted(endings)[:24] if ending}
    for span in spans:
        forms = (span.key + "s", span.key.removesuffix("s"), span.key.removesuffix("es"))
        by_key |= {
            form: span
            for form in forms
            if form != span.key and len(form) > 3 and not is_asking(span.words[-1].text, catalogue)
        }
    uses: dict[str, list[tuple[str, str]]] = {}
    for key, attribute in catalogue.knowledge.attributes_of_values(by_key.keys()):
        uses.setdefault(by_key[key].key, []).append((key, attribute))
    return longest_only(
        Mention(span.start, span.end, strength_of(text, span), uses=tuple(uses[span.key]), exact=False)
        for span in spans
        if span.key in uses
    )


def _grouped(text: str, found: list[tuple[Span, Name]], least: float = 0) -> Iterator[Mention]:
    for span in {(span.start, span.end): span for span, _ in found}.values():
        entities = tuple(dict.fromkeys(name.entity for other, name in found if other == span))
        yield Mention(span.start, span.end, max(least, strength_of(text, span)), entities, exact=False)


def _key(name: Name) -> str:
    return key_of(short_name(name.text))


def _is_typo(span: Span, name: Name) -> bool:
    key = _key(name)
    if OSA.distance(span.key, key, score_cutoff=3) > (len(key) >= 5) + (len(key) >= 11) + (len(key) >= 20):
        return False
    said, own = [word.text for word in span.words], [word.text for word in words_of(short_name(name.text))]
    strict = [word for word in own if word.isdigit() or len(word) < 3]
    return all(word in own or is_odd(word) for word in said) and all(word in said for word in strict)


def _stands_alone(text: str, span: Span, catalogue: Catalogue) -> bool:
    said = text[span.start : span.end]
    profile = profile_of("zh" if has_han(said) else "en")
    edges = {span.words[0].text, span.words[-1].text}
    if edges & profile.function_words or len(span.key) < (3 if profile.space else 2) or span.key.isdigit():
        return False
    return (
        _has_plain_neighbours(text, span, profile, catalogue)
        and not is_asking(said, catalogue)
        and strength_of(text, span) >= _LEAST_SURPRISE
    )


def _has_plain_neighbours(text: str, span: Span, profile: Profile, catalogue: Catalogue) -> bool:
    if profile.space:
        before, after = text[: span.start].split(" ")[-2:], text[span.end :].split(" ")[:2]
        neighbours = [pair[0] if pair[1] == "" else "" for pair in (before, after[::-1]) if len(pair) == 2]
        return all(is_asking(word, catalogue) for word in neighbours)
    sides = (text[max(0, span.start - 2) : span.start][::-1], text[span.end : span.end + 2])
    return all(
        not has_han(side[:1]) or side[0] in profile.function_words or is_asking(side[::direction], catalogue)
        for side, direction in zip(sides, (-1, 1), strict=True)
    )
