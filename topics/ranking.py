"""The default strategy: topics that hold the utterance's things and actions, and that sound like it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kb_cache.encoder import Vectors
from kb_cache.pack import Pack, TopicKind
from topics.senses import sigmoid

SHORTLIST = 16
MOST = 8
ALTERNATIVES = 2  # labels beyond one for each subject
NEAR_COPY = 0.9  # the cosine between two topics that say the same
HELD = 0.4  # a topic holds a clue if it has this share of the clue's strongest claim
SUBJECT = 0.5  # a clue this strong deserves a label even if it stands alone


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
    basic: float = 0.0
    length: float = 0.0
    focus: float = 0.0
    spread: float = 20.0
    pairs: float = 0.0
    hub: float = 0.0
    both: float = 0.25
    floor: float = 0.4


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


class Ranker:
    def __init__(self, pack: Pack, weights: TopicWeights) -> None:
        self._pack, self.weights = pack, weights
        kinds = pack.topic_kinds
        self._priors = weights.scene * (kinds == TopicKind.SCENE) - weights.unlisted * (
            kinds == TopicKind.CATEGORY
        )
        if hasattr(pack, "X"):
            self._priors = self._priors + np.array([weights.basic, -weights.length, -weights.hub]) @ pack.X

    def rank(
        self, clues: Sequence[Clue], likeness: Vectors, empty: float, dialog: Mapping[int, float]
    ) -> list[Ranked]:
        """`likeness` is the text's cosine with each topic; `empty` the chance that it is about nothing."""
        weights = self.weights
        sound = weights.encoder * likeness + self._priors - weights.silence * empty
        for topic, weight in dialog.items():
            sound[topic] += weights.dialog * min(weight, 1)
        claims: dict[int, float] = {}
        for clue in clues:
            for topic, weight in clue.topics.items():
                claims[topic] = claims.get(topic, 0.0) + weight
        total = sound.copy()
        total[list(claims)] += list(claims.values())
        if total.max() < weights.least:
            return []
        best = np.argpartition(-total, min(SHORTLIST, len(total) - 1))[:SHORTLIST].tolist()
        # Each clue's own favourite joins them, or a second subject could be crowded out.
        topics = sorted({*best, *(max(each.topics, key=lambda t: each.topics[t] + sound[t]) for each in clues)})
        holds = np.array([[clue.topics.get(topic, 0.0) for topic in topics] for clue in clues])
        holds = holds.reshape(len(clues), len(topics))
        held = holds > HELD * holds.max(axis=1, keepdims=True)
        named = np.array([clue.title is not None for clue in clues], bool)
        bonus = weights.pairs * (holds.sum(axis=0) - holds.max(axis=0, initial=0))
        chosen = _pick(sound[topics] + bonus, holds, held, named, self._pack.topic_vectors[topics])
        return [
            Ranked(
                int(self._pack.topic_nodes[topics[place]]),
                sigmoid(1.5 * (score - 1.8)),
                tuple(clue.title for clue, holding in zip(clues, held[:, place], strict=True) if holding and clue.title),
            )
            for score, place in sorted(chosen, reverse=True)
        ]


def _pick(
    sound: NDArray[np.float64],
    holds: NDArray[np.float64],
    held: NDArray[np.bool_],
    named: NDArray[np.bool_],
    vectors: Vectors,
) -> list[tuple[float, int]]:
    """The best topic, then one for each thing that none holds yet, then the runners-up. Rows are clues."""
    scores = sound + holds.sum(axis=0)
    top, open_ = scores.max(), np.ones(len(scores), bool)
    chosen: list[tuple[float, int]] = []
    waiting = np.ones(len(holds), bool)

    def take(place: int, score: float) -> None:
        chosen.append((float(score), place))
        open_[vectors @ vectors[place] > NEAR_COPY] = False
        waiting[held[:, place]] = False

    take(int(scores.argmax()), top)
    while len(chosen) < MOST:
        fresh = open_ & (holds[waiting & named] >= SUBJECT).any(axis=0)
        rest = np.where(fresh, sound + waiting @ holds, -np.inf)
        if rest.max() < 0.8:
            break
        place = int(rest.argmax())
        take(place, min(scores[place] + 0.5, top - 0.01 * len(chosen)))
    for _ in range(min(ALTERNATIVES, MOST - len(chosen))):
        rest = np.where(open_, scores, -np.inf)
        if rest.max() < max(0.6 * top, 1.2):
            break
        take(int(rest.argmax()), rest.max() - 0.5)
    return chosen
