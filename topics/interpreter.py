"""Text to all that an event says of it: meaning, vocabulary and domain, within a dialog."""

from dataclasses import dataclass, replace

from topics.dialog import DialogState, TopicChange
from topics.labeller import Labeller
from topics.meaning import Meaning, Term
from topics.selection import DomainState, Selection, Selector
from topics.vocabulary import Vocabularies


@dataclass(frozen=True, slots=True)
class Interpretation:
    meaning: Meaning
    vocabulary: tuple[Term, ...]
    selection: Selection
    change: TopicChange | None = None


class Interpreter:
    """Holds no dialog's state, so threads may share it. `selector` may be replaced at any time."""

    def __init__(
        self, labeller: Labeller, selector: Selector | None = None, vocabulary_size: int = 50
    ) -> None:
        self.labeller = labeller
        self.selector = selector
        self._vocabularies = Vocabularies(labeller.pack)
        self._size = vocabulary_size

    def interpret(self, text: str, dialog: DialogState) -> Interpretation:
        """Interpret the dialog's next turn, and move the dialog on."""
        result, dialog.domains = self._read(text, dialog)
        return replace(result, change=dialog.advance(result.meaning, result.vocabulary, self.labeller.pack))

    def preview(self, text: str, dialog: DialogState) -> Interpretation:
        """What `interpret` would give, leaving the dialog as it is."""
        return self._read(text, dialog)[0]

    def _read(self, text: str, dialog: DialogState) -> tuple[Interpretation, DomainState]:
        meaning = self.labeller.label(text, dialog.weights)
        selection, state, terms = Selection(), dialog.domains, {}
        if selector := self.selector:
            selection, state = selector.select(meaning, state)
            terms = {selection.domain: selector.terms(selection.domain)} if selection.domain else {}
        return Interpretation(meaning, self._vocabularies.of(meaning, terms, self._size), selection), state
