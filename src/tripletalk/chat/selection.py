"""Which attributes a question asks for: every one, or none."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import torch

from tripletalk.chat.asking import with_stand_in
from tripletalk.chat.cards import Card, Cards, Option, Vectors
from tripletalk.chat.evidence import SIGNALS, Heard, evidence_for, known_wordings
from tripletalk.core.languages.profile import profile_of
from tripletalk.core.records import Language
from tripletalk.core.values import LOOKS
from tripletalk.models import lora
from tripletalk.models.batching import Batcher
from tripletalk.models.encoder import Encoded, Encoder
from tripletalk.models.parts import Part
from tripletalk.models.question_encoder import name_scores
from tripletalk.models.selector import GRAPH_WIDTH, Pairs, SelectorHead

PART = "selector"
# An entity with more attributes has only this many, the nearest to the question, weighed in full.
_SHORTLIST = 32
_KNOWN = 0.4


class Listener:
    """Turns questions and attributes into the selector's inputs. One serves every version."""

    def __init__(self, encoder: Encoder, adapter: lora.Adapter) -> None:
        self.encoder = encoder
        self._adapter, self._tuned = {"names": adapter["names"]}, encoder.merged(adapter)
        self._encode = Batcher(self._encode_all)
        self.cards = Cards(self.embed)
        self.likeness_to_kinds = lru_cache(maxsize=4096)(self._likeness_to_kinds)

    def _likeness_to_kinds(self, word: str) -> float:
        return float((self._kinds @ self.encoder.vectors([f"the {word}"])[0]).max())

    @cached_property
    def _kinds(self) -> torch.Tensor:
        return self.encoder.vectors([f"the {kind}" for kind in profile_of("en").choices("kinds")])

    def _encode_all(self, callers: Sequence[Sequence[str]]) -> list[list[Encoded]]:
        encoded = iter(self._tuned.encode([text for texts in callers for text in texts]))
        return [list(islice(encoded, len(texts))) for texts in callers]

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._tuned.vectors(texts).numpy()

    def hear(self, questions: Sequence[str], language: Language) -> list[Heard]:
        """`questions` have the entity's slot in place of its name."""
        texts = [with_stand_in(question, profile_of(language)) for question in questions]
        encoded = self._encode(texts)
        named = name_scores(encoded, self._adapter).tolist() if encoded else []
        return [Heard(text, one.vector.numpy(), score) for text, one, score in zip(texts, encoded, named, strict=True)]


class Selector:
    """One version's head, with the TransH embeddings of the attributes that it was tuned on."""

    def __init__(self, listener: Listener, part: Part | None) -> None:
        self.listener = listener
        width = listener.encoder.width
        self.head = SelectorHead(SIGNALS, width, 2 * width + LOOKS).eval()
        self.graph: dict[str, torch.Tensor] = {}
        if part:
            tensors = dict(part.tensors)
            self.graph = dict(zip(part.about["attributes"], tensors.pop("graph"), strict=True))
            self.head.load_state_dict(tensors)

    def part(self) -> Part:
        graph = torch.stack(list(self.graph.values())) if self.graph else torch.zeros(0, GRAPH_WIDTH)
        return Part({**self.head.state_dict(), "graph": graph}, {"attributes": list(self.graph)})

    def scores(self, heard: Heard, options: Sequence[Option], language: Language) -> dict[Option, float]:
        """Above zero means asked for. Options that are nowhere near the question may be left out."""
        cards = self._shortlist(heard, self.listener.cards.of(options, language), language)
        if not cards:
            return {}
        pairs = self.pairs(heard, cards, language)
        with torch.inference_mode():
            scores = self.head(pairs).numpy()
        # Whatever the head has learned, a known wording decides. This is why a taught one works at once.
        its_own, anothers = known_wordings(heard, pairs.signals.numpy(), cards, self.listener.cards.bank(language))
        forward = np.array([not card.option.reverse for card in cards])
        scores = np.where(
            its_own & forward, scores.clip(min=_KNOWN), np.where(anothers & forward, scores.clip(max=-_KNOWN), scores)
        ).tolist()
        return {card.option: score for card, score in zip(cards, scores, strict=True)}

    def guides(self, asked: Sequence[tuple[str, Sequence[str]]], language: Language) -> torch.Tensor:
        """For each question and its candidate attributes: its vector, then their names' weighted by their scores."""
        options = [[Option(name) for name in names] for _, names in asked]
        self.listener.cards.of([option for own in options for option in own], language)  # in one batch
        rows = []
        for heard, own in zip(self.listener.hear([question for question, _ in asked], language), options, strict=True):
            scores = self.scores(heard, own, language)
            names = np.stack([card.vectors[0] for card in self.listener.cards.of(list(scores), language)])
            rows.append(np.concatenate([heard.vector, torch.tensor(list(scores.values())).softmax(0).numpy() @ names]))
        return torch.from_numpy(np.stack(rows))

    def pairs(
        self, heard: Heard, cards: Sequence[Card], language: Language, unknown_rows: Collection[int] = ()
    ) -> Pairs:
        signals = evidence_for(heard, cards, self.listener.cards.bank(language), unknown_rows)
        attributes = np.stack([np.concatenate([card.vectors[1], card.values]) for card in cards])
        nowhere = torch.zeros(GRAPH_WIDTH)
        graph = torch.stack([self.graph.get(card.option.attribute, nowhere) for card in cards])
        questions = torch.from_numpy(heard.vector).expand(len(cards), -1)
        return Pairs(torch.from_numpy(signals), questions, torch.from_numpy(attributes), graph)

    def _shortlist(self, heard: Heard, cards: list[Card], language: Language) -> list[Card]:
        if len(cards) <= _SHORTLIST:
            return cards
        bank = self.listener.cards.bank(language)
        by_concept = np.maximum.reduceat(bank.vectors @ heard.vector, bank.starts[:-1]).tolist()
        starts = np.cumsum([0, *(len(card.vectors) for card in cards[:-1])])
        own = np.maximum.reduceat(np.concatenate([card.vectors for card in cards]) @ heard.vector, starts)
        borrowed = [card.likeness * max(by_concept[concept] for concept in card.concepts) for card in cards]
        return [cards[index] for index in np.sort(np.argsort(-np.maximum(own, borrowed) - own / 10)[:_SHORTLIST])]
