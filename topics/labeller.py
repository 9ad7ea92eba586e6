"""Text to senses and topics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from kb_cache.encoder import Encoder, Vectors
from kb_cache.names import CATEGORY, iri
from kb_cache.pack import Classifier, Pack
from kb_cache.words import is_content
from topics.meaning import Meaning, Sense, Topic, Word
from topics.mentions import KINDS, mentions, tagged
from topics.ranking import Clue, Ranked, Ranker, TopicWeights
from topics.speech import meant
from topics.senses import NAIVE_BAYES, Choice, Disambiguator, SenseWeights, sigmoid

STRATEGIES = ("default", "top-connectivity", "max-coverage")
SOUNDS_LIKE = 0.3  # above this cosine, a topic speaks for its senses


@dataclass(frozen=True, slots=True)
class Analysis:
    """A meaning with the choices behind it."""

    meaning: Meaning
    choices: list[Choice]


class Labeller:
    """The paper's strategies take its senses too, by naive Bayes alone. Threads may share a labeller."""

    def __init__(
        self,
        pack: Pack,
        encoder: Encoder,
        strategy: str = "default",
        senses: SenseWeights | None = None,
        topics: TopicWeights | None = None,
    ) -> None:
        if strategy not in STRATEGIES:
            raise ValueError(f"there is no strategy {strategy!r}; use one of {', '.join(STRATEGIES)}")
        self.pack, self.encoder, self.strategy = pack, encoder, strategy
        self._senses = Disambiguator(
            pack, senses or (SenseWeights() if strategy == "default" else NAIVE_BAYES)
        )
        self._ranker = Ranker(pack, topics or TopicWeights())

    def label(self, text: str, dialog: Mapping[int, float] | None = None) -> Meaning:
        """`dialog` weighs the topics of earlier turns."""
        return self.analyse(text, dialog).meaning

    def analyse(self, text: str, dialog: Mapping[int, float] | None = None) -> Analysis:
        pack, dialog = self.pack, dialog or {}
        tokens, repairs = meant(text, pack)
        words = tagged(tokens, pack)
        reading = self.encoder.read(" ".join(word.text for word in words))
        traits = pack.classifiers[:, :-1] @ reading.vector + pack.classifiers[:, -1]
        likeness = pack.topic_vectors @ reading.vector
        found = list(mentions(words, pack))
        starts = [0, *accumulate(len(word.text) + 1 for word in words)]
        vectors = [reading.span(starts[each.first], starts[each.end] - 1) for each in found]
        weight = reading.pieces @ reading.vector
        stresses = [max(float(weight[(reading.offsets[:, 0] < starts[each.end] - 1) & (reading.offsets[:, 1] > starts[each.first])].max(initial=0)) / weight.max(), 0.05) for each in found]
        named = {at for each in found for at in range(each.first, each.end)}
        actions = self._actions(word for at, word in enumerate(words) if at not in named)
        setting = _setting(actions, likeness, dialog)
        choices = self._senses.choose(words, found, vectors, stresses, sigmoid(traits[Classifier.SPOKEN]), setting)
        senses = [self._sense(text, words, choice) for choice in choices]
        ranked: list[Ranked] = []
        if self.strategy != "default":
            from topics.graph import central_topics  # scipy is slow to import

            nodes = {
                sense.title: choice.best[0].node
                for sense, choice in zip(senses, choices, strict=True)
                if sense
            }
            ranked = central_topics(pack, nodes, cover=self.strategy == "max-coverage")
        elif words:
            clues = [*self._things(choices, senses, stresses), *actions]
            ranked = self._ranker.rank(clues, likeness, sigmoid(traits[Classifier.EMPTY]), dialog)
        topics = tuple(map(self._topic, ranked))
        meaning = Meaning(text, tuple(words), tuple(repairs), tuple(filter(None, senses)), topics, reading)
        return Analysis(meaning, choices)

    def _sense(self, text: str, words: Sequence[Word], choice: Choice) -> Sense | None:
        candidate, score = choice.best
        if score < self._senses.weights.doubt:
            return None
        start, end = words[choice.mention.first].start, words[choice.mention.end - 1].end
        title = self.pack.name(candidate.node)
        return Sense(start, end, text[start:end], title, iri(title), round(score, 3))

    def _topic(self, ranked: Ranked) -> Topic:
        name = self.pack.name(ranked.node)
        return Topic(name.removeprefix(CATEGORY), iri(name), round(ranked.score, 3), ranked.because)

    def _actions(self, words: Iterable[Word]) -> list[Clue]:
        """Verbs, adjectives and nouns with no article, by the topics that list them."""
        lemmas = dict.fromkeys(word.lemma for word in words if word.pos in KINDS and is_content(word.text))
        return [Clue(None, topics) for lemma in lemmas if (topics := self._listing(lemma))]

    def _listing(self, word: str) -> dict[int, float]:
        """A word that many topics list says less for each."""
        topics = self.pack.word_topics(word)
        share = self._ranker.weights.words / (1 + len(topics) / self._ranker.weights.spread)
        return {topic: weight * share for topic, weight in topics.items()} if share else {}

    def _things(self, choices: Sequence[Choice], senses: Sequence[Sense | None], stresses: Sequence[float]) -> list[Clue]:
        """Each thing once, by the topics of its likely senses and those that list its name."""
        clues = {}
        W = self._ranker.weights
        for choice, sense, stress in zip(choices, senses, stresses, strict=True):
            topics = self._listing(choice.mention.phrase)
            share = self._ranker.weights.graph * (W.floor + (1 - W.floor) * choice.matters)
            for topic, weight in self._senses.topics(choice.mention, choice.chances).items():
                listed = topics.get(topic, 0.0)
                topics[topic] = max(share * weight, listed) + W.both * min(share * weight, listed)
            if topics:
                clues[sense.title if sense else choice.mention.phrase] = Clue(
                    sense.title if sense else None, {t: w * stress ** W.focus for t, w in topics.items()}
                )
        return list(clues.values())


def _setting(actions: Sequence[Clue], likeness: Vectors, dialog: Mapping[int, float]) -> dict[int, float]:
    """The topics that all but the nouns suggest."""
    near = np.flatnonzero(likeness > SOUNDS_LIKE)
    setting = dict(zip(near.tolist(), (2 * (likeness[near] - SOUNDS_LIKE)).tolist(), strict=True))
    for weights in (dialog, *(action.topics for action in actions)):
        for topic, weight in weights.items():
            setting[topic] = setting.get(topic, 0.0) + weight
    return setting
