"""Speech as it is spoken: finds the words that were meant, and those that were taken back.

Case and punctuation play no part, so every recogniser's text gives the same result.
"""

import re
from typing import NamedTuple

from kb_cache.dictionary import Dictionary
from kb_cache.pack import Pack
from kb_cache.words import FUNCTION_WORDS, locate
from topics.meaning import Repair

FILLER = re.compile(r"u+h+m*|u+m+|e+h+m*|e+r+m*|e+m|a+h+m*|h+m+|mh+m*|mmm+")
# These say outright that something was wrong; the weak ones have other uses too.
RESTARTS = ("scratch that", "forget that", "no wait", "wait no", "actually no")
STRONG = (
    *RESTARTS,
    "i mean",
    "i meant",
    "or rather",
    "make that",
    "no sorry",
    "sorry no",
    "no actually",
    "correction",
)
WEAK = ("no", "nope", "sorry", "oops", "actually", "wait", "rather", "oh")
REACH = 7  # words that one correction can take back


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("the a an my your his her our their some this that these those")
PREPOSITIONS = _words("to in into on onto at from with for by off up down under over of about after before")
JOINERS = _words("and or but then so because if")
NUMBERS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million"
)
DAYS = _words("monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight")
LINKING_VERBS = _words("is are was were has have will can should isn't aren't")
TWO_OBJECTS = _words("give show hand pass offer send tell teach feed serve")  # "give the dog uh the bone"
GREETINGS = _words("hey hi hello ok okay dear thanks yo")
ADDRESSEES = _words("robot computer assistant alexa siri google cortana jarvis buddy mate man guys")


class Token(NamedTuple):
    start: int
    end: int
    text: str


def meant(text: str, pack: Pack) -> tuple[list[Token], list[Repair]]:
    """The words without fillers, repeats, corrections and forms of address; and what was taken back."""
    tokens = [Token(*found) for found in locate(text)]
    words = [token.text for token in tokens]
    kept: list[Token] = []
    repairs: list[Repair] = []
    at = plain_until = 0
    while at < len(tokens):
        end, markers = _interruption(words, at) if at >= plain_until else (at, [])
        if end > at:
            before = [token.text for token in kept[-REACH - 1 :]]
            end = _past_denial(before, words, end) if markers else end
            after = [word for word in words[end : end + REACH + 3] if not FILLER.fullmatch(word)]
            if count := _taken_back(before, markers, after, pack.dictionary):
                start, stop = kept[-count].start, kept[-1].end
                repairs = [*_before(repairs, start), Repair(start, stop, text[start:stop])]
                del kept[-count:]
                at = end
                continue
            plain_until = end
        if not FILLER.fullmatch(words[at]):
            kept.append(tokens[at])
            _drop_repeat(kept, pack)
        at += 1
    return _without_address(kept, pack), repairs


def _before(repairs: list[Repair], start: int) -> list[Repair]:
    """Those that a new repair from `start` does not hold."""
    while repairs and repairs[-1].start >= start:
        repairs.pop()
    return repairs


def _interruption(words: list[str], at: int) -> tuple[int, list[str]]:
    """Where a run of fillers and editing words ends, and its editing words."""
    markers = []
    while at < len(words):
        if (pair := " ".join(words[at : at + 2])) in STRONG:
            markers.append(pair)
            at += pair.count(" ")
        elif words[at] in STRONG or words[at] in WEAK:
            markers.append(words[at])
        elif not FILLER.fullmatch(words[at]):
            break
        at += 1
    return at, markers


def _past_denial(before: list[str], words: list[str], at: int) -> int:
    """In "the apple no not the apple the orange", the correction begins after the denial."""
    if words[at : at + 1] == ["not"]:
        for length in range(min(len(before), 4), 0, -1):
            if words[at + 1 : at + 1 + length] == before[-length:]:
                return at + 1 + length
    return at


def _kind(word: str, dictionary: Dictionary) -> str:
    for kind, members in (("determiner", DETERMINERS), ("preposition", PREPOSITIONS), ("day", DAYS)):
        if word in members:
            return kind
    if word in NUMBERS or word[0].isdigit():
        return "number"
    if word in FUNCTION_WORDS:
        return "other"
    kinds = dictionary.entry(word).kinds or "n"
    return "adjective" if kinds[0] == "a" else "noun" if "n" in kinds else "other"


def _taken_back(before: list[str], markers: list[str], after: list[str], dictionary: Dictionary) -> int:
    """How many words a correction replaces. It has to resemble them: that is what tells it from "no sugar"."""
    if not before or not after or before[-1] in JOINERS:
        return 0
    old, new = ([_kind(word, dictionary) for word in words] for words in (before, after))
    phrase = _last_phrase(old)
    if not markers or markers == ["oh"]:
        return phrase if _second_try(before, old, after, new, phrase) else 0
    strong = any(marker in STRONG for marker in markers)
    clause = next(
        (back - 1 for back in range(1, len(before) + 1) if before[-back] in JOINERS), min(len(before), REACH)
    )
    # The speaker goes back and says the same opening again.
    for back in range(1, clause + 1):
        same = before[-back] == after[0] and (
            new[0] != "other" or dictionary.entry(after[0]).kinds[:1] == "v"
        )
        if (
            same
            and (strong or _resembles(old[-back:], new))
            and not (markers[-1] == "no" and new[0] == "noun" and back == 1)
        ):
            return back
    if (
        new[0] == "determiner"
        and phrase
        and (strong or old[-phrase] == "determiner")
        and not _opens_clause(after, new)
    ):
        return phrase
    if new[0] == "preposition" and (strong or markers[-1] == "no") and phrase < len(old):
        return phrase + 1 if old[-phrase - 1] == "preposition" else 0
    if (
        new[0] in ("number", "day")
        and new[0] in old[-3:]
        and (old[-1] == new[0] or strong or before[-1] in after[:3])
    ):
        back = old[::-1].index(new[0]) + 1
        return back + (len(old) > back and old[-back - 1] == "number")
    if any(marker in RESTARTS for marker in markers) and dictionary.entry(after[0]).kinds[:1] == "v":
        return clause
    named = strong or markers[-1] in ("sorry", "oops")
    if new[0] in ("noun", "adjective") and phrase and (named or old[-1] == new[0] == "adjective"):
        return 0 if _opens_clause(after, new) else phrase - (old[-phrase] in ("determiner", "number"))
    return 0


def _last_phrase(kinds: list[str]) -> int:
    """The length of the noun phrase at the end, with its determiner or number."""
    length = 0
    while length < min(len(kinds), 4) and kinds[-length - 1] in ("noun", "adjective"):
        length += 1
    if length and length < len(kinds) and kinds[-length - 1] in ("determiner", "number"):
        return length + 1
    # With no determiner, the word before may be a verb that is a noun too: "play jazz".
    return min(length, 1 + (length > 1 and kinds[-2] == "adjective") + (length > 2 and kinds[-2] == "noun"))


def _resembles(old: list[str], new: list[str]) -> bool:
    """Whether two stretches with the same first word go on alike, unlike "to the shop sorry to bother you"."""
    return len(old) == 1 or (len(new) > 1 and (old[1] == new[1] or {old[1], new[1]} == {"noun", "adjective"}))


def _opening_phrase(kinds: list[str]) -> int:
    return next((at for at in range(1, len(kinds)) if kinds[at] not in ("noun", "adjective")), len(kinds))


def _opens_clause(words: list[str], kinds: list[str]) -> bool:
    """Whether the first noun phrase is the subject of a new sentence."""
    end = _opening_phrase(kinds)
    return not LINKING_VERBS.isdisjoint(words[end : end + 1])


def _second_try(before: list[str], old: list[str], after: list[str], new: list[str], phrase: int) -> bool:
    """A bare filler corrects only one noun phrase with its like, and not within a list."""
    end = _opening_phrase(new)
    return (
        phrase > 1
        and end > 1
        and old[-phrase] == "determiner"
        and (before[-phrase] == after[0] or {before[-phrase], after[0]} == {"a", "an"})
        and TWO_OBJECTS.isdisjoint(before[-phrase - 1 : -phrase])
        and not _opens_clause(after, new)
        and not (after[end : end + 1] in (["and"], ["or"]) and new[end + 1 : end + 2] == ["determiner"])
    )


def _drop_repeat(kept: list[Token], pack: Pack) -> None:
    """Of words said twice running, keep the second. Digits and names such as Bora Bora are no stutter."""
    for length in range(1, min(len(kept) // 2, 4) + 1):
        if kept[-1].text == kept[-1 - length].text:
            both = [token.text for token in kept[-2 * length :]]
            if both[:length] == both[length:] and _kind(both[0], pack.dictionary) != "number":
                if pack.dictionary.entry(both[0]).kinds or not pack.senses(" ".join(both)):
                    del kept[-2 * length : -length]
                return


def _without_address(kept: list[Token], pack: Pack) -> list[Token]:
    """In "hey robot" and "computer play jazz", the talk is not about robots or computers."""

    def addresses(at: int) -> bool:
        word, following = kept[at].text, kept[at + 1].text if at + 1 < len(kept) else ""
        ordering = following in FUNCTION_WORDS or pack.dictionary.entry(following).kinds[:1] == "v"
        if at and kept[at - 1].text in GREETINGS:
            unknown = word not in FUNCTION_WORDS and word.isalpha() and not pack.dictionary.entry(word).kinds
            known = word in ADDRESSEES or (unknown and kept[at - 1].text in ("hey", "hi", "hello"))
            return known and following not in LINKING_VERBS - {"can", "will"}
        if word not in ADDRESSEES:
            return False
        if not following:
            return at > 0 and (
                kept[at - 1].text == "please" or [t.text for t in kept[at - 2 : at]] == ["thank", "you"]
            )
        return (
            at == 0
            and ordering
            and following not in {*LINKING_VERBS, *PREPOSITIONS, *JOINERS} - {"can", "will"}
        )

    return [token for at, token in enumerate(kept) if not addresses(at)]
