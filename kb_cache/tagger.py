"""Parts of speech for lower-case, unpunctuated words, by the pack's small spaCy tagger."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.attrs import NORM, SUFFIX
from spacy.ml.models import build_tagger_model
from spacy.ml.models.tok2vec import MaxoutWindowEncoder, MultiHashEmbed, build_Tok2Vec_model
from spacy.tokens import Doc
from spacy.vocab import Vocab

from kb_cache.dictionary import Dictionary

WEIGHTS = "tagger.msgpack"
LABELS = "tagger.json"
FILES = (WEIGHTS, LABELS)
WIDTH = 64
MAX_KNOWN_WORDS = 5_000


def network(tags: int) -> Any:
    embed = MultiHashEmbed(WIDTH, ["NORM", "SUFFIX", "LEMMA"], [3000, 800, 300], include_static_vectors=False)
    return build_tagger_model(build_Tok2Vec_model(embed, MaxoutWindowEncoder(WIDTH, 1, 2, 3)), nO=tags)


def document(vocab: Vocab, dictionary: Dictionary, words: Sequence[str]) -> Doc:
    """The tagger's input. The lemma slot carries the dictionary's verdict, which covers unseen words."""
    entries = [dictionary.entry(word) for word in words]
    hints = [entry.kinds + "-+"[entry.base != word] for word, entry in zip(words, entries, strict=True)]
    return Doc(vocab, words=list(words), lemmas=hints)


def vocabulary() -> Vocab:
    return Vocab(lex_attr_getters={NORM: str, SUFFIX: lambda word: word[-3:]})


class Tagger:
    def __init__(self, folder: Path, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._tags: list[str] = json.loads((folder / LABELS).read_bytes())
        self._network = network(len(self._tags)).from_bytes((folder / WEIGHTS).read_bytes())
        self._vocab = vocabulary()
        self._lock = threading.Lock()

    def tag(self, words: Sequence[str]) -> list[str]:
        """The universal part of speech of each word."""
        if not words:
            return []
        with self._lock:
            if len(self._vocab) > MAX_KNOWN_WORDS:  # spaCy keeps every word that it has ever seen
                self._vocab = vocabulary()
            scores = self._network.predict([document(self._vocab, self._dictionary, words)])[0]
        return [self._tags[best] for best in scores.argmax(axis=1)]
