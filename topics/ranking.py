"""The default strategy: topics that hold the utterance's things and actions, and that sound like it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kb_cache.encoder import Vectors
from kb_cache.pack import Pack, TopicKind
from topics.senses import sigmoid

SHORTLIST = 24
MOST = 8
NEAR_COPY = 0.9  # the cosine between two topics that say the same


@dataclass(frozen=True)
class TopicWeights:
    """What each kind of evidence counts for, where one typical member of a topic counts 1."""

    graph: float = 1.0
    words: float = 0.7  # a topic's own list of words, which has its verbs too
    encoder: float = 4.0
    dialog: float = 0.4
    unlisted: float = 0.5  # what a source's category gives away to an everyday topic
    scene: float = 0.0
    least: float = 1.3  # to be named at all
    silence: float = 2.0  # what sounding like talk about nothing takes away


@dataclass(frozen=True, slots=True)
class Clue:
    """A thing or an action in the utterance, and how much it says for each topic."""

    title: str | None  # its sense, if it has one
    topics: dict[int, float]


@dataclass(frozen=True, slots=True)
class Ranked:
    node: int
    score: float
    because: tuple[str, ...]
    topic: int | None = None  # the pack's number for it, where it is one of the pack's topics


class Ranker:
    def __init__(self, pack: Pack, weights: TopicWeights) -> None:
        self._pack, self.weights = pack, weights
        kinds = pack.topic_kinds
        self._priors = weights.scene * (kinds == TopicKind.SCENE) - weights.unlisted * (
            kinds == TopicKind.CATEGORY
        )

    def rank(
        self, clues: Sequence[Clue], likeness: Vectors, empty: float, dialog: Mapping[int, float]
    ) -> list[Ranked]:
        """`likeness` is the utterance's cosine with each topic; `empty` the chance that it is about nothing."""
        weights = self.weights
        sound = weights.encoder * likeness + self._priors - weights.silence * empty
        for topic, weight in dialog.items():
            sound[topic] += weights.dialog * min(weight, 1)
        held = np.zeros(len(sound))
        for clue in clues:
            held[list(clue.topics)] += list(clue.topics.values())
        favourites = {max(clue.topics, key=lambda topic: clue.topics[topic] + sound[topic]) for clue in clues}
        first = sound + held
        shortlist = sorted({*np.argpartition(-first, SHORTLIST)[:SHORTLIST].tolist(), *favourites})
        holds = np.array([[clue.topics.get(topic, 0.0) for topic in shortlist] for clue in clues]).reshape(
            -1, len(shortlist)
        )
        vectors = self._pack.topic_vectors[shortlist]
        return self._pick(shortlist, holds, sound[shortlist], vectors, clues)

    def _pick(
        self, topics: list[int], holds: np.ndarray, sound: np.ndarray, vectors: Vectors, clues: Sequence[Clue]
    ) -> list[Ranked]:
        """Best first. A clue counts less once a topic holds it, so that each subject gets a label."""
        unexplained, open_ = np.ones(len(clues)), np.ones(len(topics), bool)
        strongest = holds.max(axis=1, initial=1e-6)
        chosen: list[Ranked] = []
        while len(chosen) < MOST and open_.any():
            scores = np.where(open_, sound + unexplained @ holds, -np.inf)
            best = int(scores.argmax())
            if not chosen:
                top = scores[best]
                if top < self.weights.least:
                    break
            behind = holds[:, best] > 0.4 * strongest
            news = float((holds[:, best] * (unexplained == 1)).max(initial=0))
            open_[best] = False
            if (
                chosen
                and (news < 0.45 or scores[best] < 0.8)
                and (len(chosen) >= 3 or scores[best] < max(0.45 * top, 1))
            ):
                if not (open_ & ((holds.T * (unexplained == 1)).max(axis=1, initial=0) >= 0.45)).any():
                    break
                continue
            because = dict.fromkeys(
                clue.title for clue, held in zip(clues, behind, strict=True) if held and clue.title
            )
            score = min([sigmoid(1.5 * (scores[best] - 1.8)), *(each.score for each in chosen)])
            chosen.append(
                Ranked(int(self._pack.topic_nodes[topics[best]]), score, tuple(because), topics[best])
            )
            unexplained[behind] *= 0.5
            open_ &= vectors @ vectors[best] < NEAR_COPY
        return chosen
