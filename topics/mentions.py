"""Tags the words, and finds the stretches of them that name something."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kb_cache.pack import Candidate, Pack
from kb_cache.phrases import MAX_WORDS
from kb_cache.words import FUNCTION_WORDS, is_content
from topics.grammar import ARTICLES, NUMBERS, words_of
from topics.meaning import Word
from topics.speech import Token

NOUNS = ("NOUN", "PROPN")
KINDS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a"}
LIKING = words_of("like likes love loves enjoy enjoys hate prefer go about")
# How often a phrase must be a link to count as one term rather than as its words.
COMPOUND, NAME_OF_COMMON_WORDS, ODD_NAME = 0.03, 0.3, 0.55


@dataclass(frozen=True, slots=True)
class Mention:
    first: int  # word numbers
    end: int
    phrase: str  # in the singular, where the pack knows that
    candidates: list[Candidate]
    salience: float


def tagged(tokens: Sequence[Token], pack: Pack) -> list[Word]:
    texts = [token.text for token in tokens]
    tags = pack.tagger.tag(texts)
    around = list(zip(["", *texts, ""], ["", *tags, ""], strict=True))
    words = []
    for token, tag, before, after in zip(tokens, tags, around, around[2:], strict=False):
        entry = pack.dictionary.entry(token.text)
        if is_content(token.text) and token.text not in NUMBERS:
            tag = _mended(token.text, tag, entry.kinds, before, after)
        lemma = entry.lemmas.get(KINDS[tag], entry.base) if tag in KINDS else token.text
        words.append(Word(token.start, token.end, token.text, lemma, tag))
    return words


def _mended(word: str, tag: str, kinds: str, before: tuple[str, str], after: tuple[str, str]) -> str:
    """The tagger is small, and treebanks hold few commands. Where grammar leaves one reading, take it."""
    (previous, previous_tag), (following, following_tag) = before, after
    if tag in NOUNS:
        command = "v" in kinds and previous in ("", "please", "then") and following in ARTICLES
        return "VERB" if command else tag  # "water the plants"
    if kinds in ("", "n"):
        return tag if tag in ("INTJ", "ADV", "AUX", "PRON") and not kinds else "NOUN"
    if "n" in kinds and following_tag not in (*NOUNS, "ADJ", "NUM", "DET", "PRON"):
        liked = previous in LIKING and (word.endswith("ing") or (tag == "ADJ" and previous_tag == "VERB"))
        if previous in ARTICLES or liked:
            return "NOUN"  # "the mop", "i love baking"
    return tag


def mentions(words: Sequence[Word], pack: Pack) -> Iterator[Mention]:
    """From left to right, the longest known term each time."""
    at = 0
    while at < len(words):
        phrases = [words[at].text]
        while at + len(phrases) < len(words) and len(phrases) < MAX_WORDS and pack.continues(phrases[-1]):
            phrases.append(f"{phrases[-1]} {words[at + len(phrases)].text}")
        for length in range(len(phrases), 0, -1):
            if found := _mention(words, at, at + length, phrases[length - 1], pack):
                yield found
                at += length - 1
                break
        at += 1


def _mention(words: Sequence[Word], first: int, end: int, phrase: str, pack: Pack) -> Mention | None:
    head = words[end - 1]
    if end - first == 1 and (head.pos not in NOUNS or not is_content(phrase) or phrase in NUMBERS):
        return None
    candidates, salience = pack.senses(phrase), pack.salience(phrase)
    singular = pack.dictionary.singular(phrase)
    if singular != phrase and (of_singular := pack.senses(singular)):
        candidates = _joined(candidates, of_singular, names_too=head.text.endswith("'s"))
        phrase, salience = singular, max(pack.salience(singular), salience * 0.5)
    if not candidates or (end - first > 1 and salience < _needed(words[first:end], candidates, pack)):
        return None
    return Mention(first, end, phrase, candidates, salience)


def _joined(plural: list[Candidate], singular: list[Candidate], names_too: bool) -> list[Candidate]:
    """A plural means what its singular does, besides meanings of its own such as "glasses"."""
    joined = {
        each.node: each._replace(written=each.written / 2, everyday=each.everyday / 2) for each in plural
    }
    listed = any(not each.proper for each in plural)
    for each in singular:
        share = (0.5 if listed else 1.0) * (0.1 if each.proper and plural and not names_too else 1)
        _, written, everyday, _ = joined.get(each.node, (0, 0.0, 0.0, False))
        joined[each.node] = each._replace(
            written=written + share * each.written, everyday=everyday + share * each.everyday
        )
    return list(joined.values())


def _needed(words: Sequence[Word], candidates: list[Candidate], pack: Pack) -> float:
    """The salience that several words need. Almost any run of common words is some song's title."""
    first, last = words[0], words[-1]
    opens_well = first.text not in FUNCTION_WORDS and (
        first.pos != "VERB" or first.text.endswith(("ing", "ed"))
    )
    closes_well = last.text not in FUNCTION_WORDS and (last.pos != "VERB" or last.text.endswith("ing"))
    if any(not each.proper and each.everyday > 0.3 for each in candidates):
        if first.text in ARTICLES or (not opens_well and first.pos == "VERB" and not closes_well):
            return 1.0
        return (
            0
            if opens_well and (closes_well or pack.word_topics(" ".join(w.text for w in words)))
            else ODD_NAME
        )
    if not all(word.text in FUNCTION_WORDS or pack.dictionary.entry(word.text).kinds for word in words):
        return COMPOUND
    return NAME_OF_COMMON_WORDS if opens_well and closes_well else ODD_NAME
