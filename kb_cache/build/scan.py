"""One pass over the staged text, a part to a process: each sense's contexts and each paragraph's terms."""

import csv
import multiprocessing
from array import array
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from kb_cache.bayes import BUCKETS, SIDE, features
from kb_cache.build.job import Job
from kb_cache.build.pairs import Paragraphs
from kb_cache.build.staging import LINK, articles, text_parts
from kb_cache.dictionary import Dictionary
from kb_cache.names import title as normal_title
from kb_cache.names import unqualified
from kb_cache.phrases import Phrases
from kb_cache.words import is_content, split

WINDOW = 10  # words on each side of a link that the encoder reads
OWN_MENTIONS = 12  # of an article's name within itself, which count as links to it


class Scanner:
    def __init__(self, work: Path, grammar: Path, contexts: int) -> None:
        self.dictionary = Dictionary(grammar)
        self.phrases = Phrases((work / "phrases.txt").read_text("utf-8").splitlines(), self.dictionary)
        self.is_term = np.load(work / "is_term.npy").tolist()
        self.slots = marisa_trie.RecordTrie("<I").mmap(str(work / "slots.marisa"))
        self.contexts = contexts

    def scan(self, part: Path) -> NDArray[np.int64]:
        """Writes the part's results beside it. Returns how often each phrase was seen, and seen as a link."""
        paragraphs, seen, linked = Paragraphs(), array("I"), array("I")
        pairs, windows, shown = array("Q"), [], Counter[int]()
        for title, texts in articles(part):
            own = self.slots.get(title or "")
            own_name = self.phrases.number(" ".join(split(unqualified(title or "")))) if own else None
            own_left = OWN_MENTIONS
            for text in texts:
                words, links = _read(text)
                bases = [self.dictionary.entry(word).base for word in words]
                matches = list(self.phrases.find(bases))
                paragraphs.add(match for match in matches if self.is_term[match[2]])
                if links:
                    seen.extend(number for _, _, number in matches)
                    linked.extend(number for start, end, number in matches if (start, end) in links)
                examples = [(span, self.slots.get(normal_title(target))) for span, target in links.items()]
                mentions = [((start, end), own) for start, end, number in matches if number == own_name][
                    :own_left
                ]
                own_left -= len(mentions)
                for (start, end), found in (*examples, *mentions):
                    if found:
                        slot = found[0][0]
                        pairs.extend(slot * BUCKETS + bucket for bucket in self._features(words, start, end))
                        if shown[slot] < self.contexts and len(words) > WINDOW:
                            shown[slot] += 1
                            windows.append((slot, " ".join(words[max(start - WINDOW, 0) : end + WINDOW])))
        paragraphs.save(part.with_suffix(".terms.npz"))
        keys, counts = np.unique(pairs, return_counts=True)
        tables = {
            "features": zip(
                (keys // BUCKETS).tolist(), (keys % BUCKETS).tolist(), counts.tolist(), strict=True
            )
        }
        for name, rows in (*tables.items(), ("windows", windows)):
            with part.with_suffix(f".{name}").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        return np.array([np.bincount(numbers, minlength=len(self.is_term)) for numbers in (seen, linked)])

    def _features(self, words: list[str], start: int, end: int) -> list[int]:
        entry, reach = self.dictionary.entry, 4 * SIDE
        before = [entry(word) for word in words[max(start - reach, 0) : start] if is_content(word)]
        after = [entry(word) for word in words[end : end + reach] if is_content(word)]
        return features(before, after)


def _read(text: str) -> tuple[list[str], dict[tuple[int, int], str]]:
    """A paragraph's words, and the target of each linked stretch of them."""
    opening, *pieces = LINK.split(text)
    words, links = split(opening), {}
    for target, anchor, following in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        start = len(words)
        words += split(anchor)
        links[start, len(words)] = target
        words += split(following)
    return words, links


_scanner = cache(Scanner)  # one for each process


def _scan(work: Path, grammar: Path, contexts: int, part: Path) -> NDArray[np.int64]:
    return _scanner(work, grammar, contexts).scan(part)


def scan_text(job: Job, phrases: Phrases, is_term: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each phrase, how often it stands in paragraphs with links, and how often it is the link."""
    (job.work / "phrases.txt").write_text("\n".join(phrases.names), "utf-8")
    np.save(job.work / "is_term.npy", is_term)
    slots = job.rows("SELECT name, slot FROM targets JOIN slots USING (title) WHERE ambiguous")
    marisa_trie.RecordTrie("<I", ((name, (slot,)) for name, slot in slots)).save(
        str(job.work / "slots.marisa")
    )
    parts = text_parts(job.work)
    counts = np.zeros((2, len(is_term)), np.int64)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        results = pool.map(partial(_scan, job.work, job.out.path, job.limits.contexts), parts)
        for result in job.progress.track(results, "Reading contexts", len(parts)):
            counts += result
    return counts
