"""What a dialog remembers from turn to turn."""

from dataclasses import dataclass, field

from kb_cache.pack import Pack
from topics.meaning import Meaning, Term, Topic
from topics.selection import DomainState

FADE = 0.6  # what a topic's or a word's weight keeps at each turn that has a topic
FORGOTTEN = 0.05
SURE = 0.4  # a topic that scores less cannot take the lead from another
RELATED = 0.55  # the cosine between two topics that are one subject
MAX_TERMS = 100


@dataclass(frozen=True, slots=True)
class TopicChange:
    previous: str | None
    topic: Topic


@dataclass
class DialogState:
    weights: dict[int, float] = field(default_factory=dict)  # by the pack's topic number
    topic: str | None = None  # the leading one
    vocabulary: tuple[Term, ...] = ()
    domains: DomainState = field(default_factory=DomainState)

    def reset(self) -> None:
        vars(self).update(vars(DialogState()))

    def advance(self, meaning: Meaning, vocabulary: tuple[Term, ...], pack: Pack) -> TopicChange | None:
        """Take in a turn. One with no topic, such as "yes please", changes nothing."""
        if not meaning.topics:
            return None
        change = TopicChange(self.topic, meaning.topics[0]) if self._moves_on(meaning, pack) else None
        if change:
            self.topic = change.topic.label
        fade = FADE**2 if change else FADE
        weights = {topic: weight * fade for topic, weight in self.weights.items()}
        for topic in meaning.topics:
            if (number := pack.topic_number(topic.label)) is not None:
                weights[number] = weights.get(number, 0.0) + topic.score
        self.weights = {topic: weight for topic, weight in weights.items() if weight > FORGOTTEN}
        fresh = {term.term for term in vocabulary}
        faded = (
            Term(old.term, old.weight * fade, old.topic) for old in self.vocabulary if old.term not in fresh
        )
        self.vocabulary = tuple(sorted((*vocabulary, *faded), key=lambda term: -term.weight)[:MAX_TERMS])
        return change

    def _moves_on(self, meaning: Meaning, pack: Pack) -> bool:
        """A real change: sure, with the leading topic gone, and not merely to a neighbouring one."""
        first = meaning.topics[0]
        if self.topic is None:
            return True
        if first.score < SURE or any(topic.label == self.topic for topic in meaning.topics):
            return False
        old, new = pack.topic_number(self.topic), pack.topic_number(first.label)
        if old is None or new is None:
            return True
        return float(pack.topic_vectors[old] @ pack.topic_vectors[new]) < RELATED
