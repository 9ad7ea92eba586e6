"""Chooses each mention's sense."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kb_cache.bayes import SIDE, features
from kb_cache.encoder import Vectors
from kb_cache.pack import Candidate, Pack
from kb_cache.words import is_content
from topics.meaning import Word
from topics.mentions import Mention

UNLIKELY = 0.01  # below this a sense takes no further part


@dataclass(frozen=True)
class SenseWeights:
    """What each kind of evidence counts for, in log odds. The paper's method is the first two alone."""

    prior: float = 0.7
    bayes: float = 0.25
    everyday: float = 1.0  # how far the prior follows everyday use when the text sounds spoken
    encoder: float = 14.0
    coherence: float = 3.0
    nothing: float = 0.30  # the cosine at which a sense fits no better than one that has no article
    doubt: float = 0.4  # a sense that scores less is not reported
    sal: float = 0.6
    lis: float = 1.5
    fit: float = 7.0
    bias: float = -0.3
    stress: float = 0.0
    plain: float = 0.0
    unseen: float = 0.05


NAIVE_BAYES = SenseWeights(prior=1, bayes=1, everyday=0, encoder=0, coherence=0, doubt=0)


@dataclass(frozen=True, slots=True)
class Choice:
    """A mention with the probability of each candidate."""

    mention: Mention
    chances: list[float]
    matters: float  # the probability that the words name a thing at all, unlike "way" in "by the way"

    @property
    def best(self) -> tuple[Candidate, float]:
        chance, candidate = max(zip(self.chances, self.mention.candidates, strict=True))
        return candidate, chance * self.matters


class Disambiguator:
    def __init__(self, pack: Pack, weights: SenseWeights) -> None:
        self._pack, self.weights = pack, weights

    def choose(
        self,
        words: Sequence[Word],
        mentions: Sequence[Mention],
        vectors: Sequence[Vectors],
        stresses: Sequence[float],
        spoken: float,
        setting: Mapping[int, float],
    ) -> list[Choice]:
        """`vectors` holds each mention in its context, `spoken` is the chance that this is everyday talk,
        and `setting` weighs the topics that the other words and the dialog so far suggest."""
        alone = [self._alone(words, *each, spoken) for each in zip(mentions, vectors, strict=True)]
        chances = [_softmax(odds) for odds, _ in alone]
        if self.weights.coherence:
            votes = {m.phrase: self.topics(m, shares) for m, shares in zip(mentions, chances, strict=True)}
            support = dict(setting)
            for vote in votes.values():
                for topic, weight in vote.items():
                    support[topic] = support.get(topic, 0.0) + weight
            chances = [
                self._together(mention, odds, support, votes[mention.phrase])
                for mention, (odds, _) in zip(mentions, alone, strict=True)
            ]
        return [
            Choice(mention, shares[:-1], self._matters(mention, shares[:-1], cosines, stress))
            for mention, shares, (_, cosines), stress in zip(mentions, chances, alone, stresses, strict=True)
        ]

    def topics(self, mention: Mention, chances: Sequence[float]) -> dict[int, float]:
        """How firmly a mention belongs to each topic, over all that it may mean."""
        total: dict[int, float] = {}
        for candidate, chance in zip(mention.candidates, chances, strict=False):
            if chance > UNLIKELY:
                for topic, weight in self._pack.topics(candidate.node).items():
                    total[topic] = total.get(topic, 0.0) + chance * weight
        return total

    def _alone(
        self, words: Sequence[Word], mention: Mention, vector: Vectors, spoken: float
    ) -> tuple[list[float], list[float]]:
        """The log odds of each candidate and, last, of none; and the candidates' cosines."""
        pack, weights = self._pack, self.weights
        spoken *= weights.everyday
        cosines = (pack.vectors([each.node for each in mention.candidates]) @ vector).tolist()
        buckets = self._features(words, mention) if len(cosines) > 1 else []
        odds = []
        for at, candidate in enumerate(mention.candidates):
            slot = pack.slot(candidate.node)
            if slot is None:
                cosines[at] = weights.nothing + weights.unseen
            prior = spoken * candidate.everyday + (1 - spoken) * candidate.written
            context = pack.bayes.evidence(slot, buckets) if buckets and slot is not None else 0.0
            odds.append(
                weights.prior * math.log(prior) + weights.bayes * context + weights.encoder * cosines[at] + weights.plain * (pack.name(candidate.node).lower() == mention.phrase)
            )
        unlisted = spoken * max(1 - sum(each.everyday for each in mention.candidates), 0) + 0.01
        odds.append(weights.prior * math.log(unlisted) + weights.encoder * weights.nothing)
        return odds, cosines

    def _features(self, words: Sequence[Word], mention: Mention) -> list[int]:
        sides = (
            words[max(mention.first - 4 * SIDE, 0) : mention.first],
            words[mention.end : mention.end + 4 * SIDE],
        )
        entry = self._pack.dictionary.entry
        return features(*([entry(word.text) for word in side if is_content(word.text)] for side in sides))

    def _together(
        self, mention: Mention, odds: list[float], support: Mapping[int, float], own: Mapping[int, float]
    ) -> list[float]:
        """A sense gains by sharing a topic with the rest of what is said."""
        odds = odds.copy()
        for at, candidate in enumerate(mention.candidates):
            shared = (
                weight * min(support[topic] - own.get(topic, 0.0), 1.3)
                for topic, weight in self._pack.topics(candidate.node).items()
                if topic in support
            )
            odds[at] += self.weights.coherence * max(shared, default=0.0)
        return _softmax(odds)

    def _matters(self, mention: Mention, chances: list[float], cosines: list[float], stress: float) -> float:
        """Writers link what matters, and so does a word that fills the sentence's vector."""
        weights = self.weights
        if not weights.encoder:
            return 1.0
        best = chances.index(max(chances))
        listed = bool(self._pack.word_topics(mention.phrase))
        odds = (
            weights.sal * math.log(mention.salience / 0.05)
            + weights.lis * listed
            + weights.fit * (cosines[best] - 0.35)
        )
        return sigmoid(odds + weights.bias + weights.stress * (stress - 0.8))


def sigmoid(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


def _softmax(odds: list[float]) -> list[float]:
    top = max(odds)
    weights = [math.exp(value - top) for value in odds]
    total = sum(weights)
    return [weight / total for weight in weights]
