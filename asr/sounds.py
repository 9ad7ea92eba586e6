"""Finds the terms that sound like some words of a transcript."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

WORD = re.compile(r"\w+(?:['’]\w+)*")
MAX_SPAN = 4  # words
MIN_SOUND = 3  # letters of a sound: shorter ones resemble everything
# English spelling to a rough sound, in this order. What a recogniser confuses gets one letter.
SPELLINGS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"\b[kg]n", "n"),
        (r"\bwr", "r"),
        (r"(?<=[aeiou])gh", ""),
        (r"t?ch|[sczt]h?z|sh|sch|[st]i(?=[oa])|j|g(?=[ei])", "S"),
        (r"ph|bh|v", "f"),
        (r"c(?=[eiy])|z", "s"),
        (r"(?<=\w[^aeiou\W])e\b|(?<=\w[^aeioudt\W])e(?=d\b)", ""),
        (r"x", "ks"),
        (r"qu", "kw"),
        (r"[cqg]", "k"),
        (r"th|d", "t"),
        (r"b", "p"),
        (r"m", "n"),
        (r"(?<=\w)h|\W|_", ""),
        (r"[eiy]+", "i"),
        (r"[aouw]+", "a"),
        (r"(.)\1+", r"\1"),
    )
]


@dataclass(frozen=True, slots=True)
class Likeness:
    """`term` sounds like the characters from `start` to `end`."""

    term: str
    start: int
    end: int
    score: float  # from 0 to 1


def plain(text: str) -> str:
    """Lower case without punctuation, and a space around each word: `plain(term) in plain(text)` finds it."""
    return f" {' '.join(WORD.findall(text.casefold()))} "


def sound(text: str) -> str:
    text = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    for spelling, letters in SPELLINGS:
        text = spelling.sub(letters, text)
    return text


@lru_cache(maxsize=32768)
def _term_sound(term: str) -> str:
    return letters if len(letters := sound(term)) >= MIN_SOUND else ""


def near_misses(text: str, terms: Sequence[str], least: float, limit: int) -> list[Likeness]:
    """The terms that are not in the text but sound like a part of it, the most alike first."""
    words = list(WORD.finditer(text))
    if not words or not terms:
        return []
    parts = [sound(word[0]) for word in words]
    spans = [
        (first, last)
        for first in range(len(words))
        for last in range(first, min(first + MAX_SPAN, len(words)))
    ]
    heard = ["".join(parts[first : last + 1]) or "?" for first, last in spans]
    scores = process.cdist(
        list(map(_term_sound, terms)), heard, scorer=Indel.normalized_similarity, score_cutoff=least
    )
    best, said = scores.max(axis=1), plain(text)
    found: list[Likeness] = []
    for row in np.argsort(-best, kind="stable"):
        if best[row] < least or len(found) == limit:
            break
        if plain(terms[row]) not in said:
            first, last = spans[scores[row].argmax()]
            found.append(Likeness(terms[row], words[first].start(), words[last].end(), float(best[row])))
    return found


def alike(one: str, other: str) -> float:
    """How alike two texts sound, from 0 to 1."""
    return Indel.normalized_similarity(sound(one), sound(other))
