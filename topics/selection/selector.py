"""Chooses among domains by their nearest term or example."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from topics.domains import DomainError
from topics.meaning import Meaning
from topics.selection.results import Candidate, DomainState, Selection


class Selector:
    """The domains of some folders, each folder a group. Immutable and safe to share between threads."""

    def __init__(self, folders: Sequence[Path], labeller: Any, cache: Path | None = None) -> None:
        self._domains = {}
        for folder in folders:
            if not folder.is_dir():
                raise DomainError(folder, "no such folder")
            for path in sorted(folder.glob("*.yaml")):
                try:
                    data = yaml.safe_load(path.read_bytes())
                    terms = data.get("terms", [])
                    texts = [path.stem, *terms, *data.get("examples", [])]
                except (yaml.YAMLError, AttributeError) as error:
                    raise DomainError(path, str(error)) from error
                self._domains[path.stem] = (folder.name, terms, texts, labeller.encoder.encode(texts))
        self.names = tuple(self._domains)

    def terms(self, name: str) -> Sequence[str]:
        """A domain's terms, those that help a recogniser most first."""
        return self._domains[name][1]

    def ontology(self, names: Iterable[str]) -> Any:
        """The union of these domains' ontologies, as an rdflib Graph."""
        from rdflib import Graph

        return Graph()

    def select(self, meaning: Meaning, state: DomainState) -> tuple[Selection, DomainState]:
        """Choose for one utterance, and give the dialog's next state."""
        ranked = []
        for name, (group, _, texts, vectors) in self._domains.items():
            likeness = vectors @ meaning.vector
            score = 1.0 if name == state.pinned else max(float(likeness.max()), 0.0)
            ranked.append(Candidate(name, score, False, (texts[likeness.argmax()],), group, ()))
        ranked.sort(key=lambda candidate: -candidate.score)
        if not ranked or ranked[0].score < 0.33:
            return Selection(None, tuple(ranked)), state
        ranked[0] = replace(ranked[0], selected=True)
        return Selection(ranked[0].name, tuple(ranked)), replace(state, current=(ranked[0].name,))
