"""The model-labelled lexicon of everyday kinds and scenes, in the files under everyday/."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kb_cache.build.staging import Staging
from kb_cache.names import title
from kb_cache.pack import TopicKind
from kb_cache.words import fold

FOLDER = Path(__file__).parent / "everyday"
IMPORTANCE = 8.0  # of a listed article, counted in links
LISTING = 0.8  # what one listing adds to a word's everyday uses, where WordNet adds 1 in all


@dataclass(frozen=True)
class Member:
    names: tuple[str, ...]  # folded; the first is the usual one
    title: str | None  # None for verbs, adjectives and things with no article
    action: bool  # a verb or an adjective
    stated: bool  # the title is spelt out, rather than the name with a capital
    weight: float  # from 1 for the most typical down to a half


@dataclass(frozen=True)
class Subject:
    label: str
    kind: TopicKind
    parent: str
    members: tuple[Member, ...]
    utterances: tuple[str, ...]


@cache
def subjects() -> tuple[Subject, ...]:
    """Each line is `Label | Parent | name/name=Title, ~verb, ...`, and for a scene `| utterance; ...`."""
    found = []
    for kind, pattern in ((TopicKind.KIND, "kinds-*.txt"), (TopicKind.SCENE, "scenes-*.txt")):
        for line in _lines(pattern):
            label, parent, members, *utterances = (field.strip() for field in line.split("|"))
            listed = tuple(_member(text.strip(), rank) for rank, text in enumerate(members.split(",")))
            said = tuple(text.strip() for field in utterances for text in field.split(";"))
            found.append(Subject(label, kind, parent, tuple(each for each in listed if each.names), said))
    return tuple(found)


def stage_lexicon(out: Staging) -> None:
    for subject in subjects():
        out.broader(subject.label, subject.parent)
        for member in subject.members:
            for name in () if member.action else member.names:
                out.everyday(name, member.title, LISTING * member.weight)
            if member.title:
                out.page(member.title, "", IMPORTANCE)
                out.page(
                    member.title, f"{member.names[0]}, in {subject.label.lower()}", 0
                )  # for want of better
                out.subject(member.title, subject.label)
        if subject.kind is TopicKind.SCENE:
            out.text(None, [", ".join(member.names[0] for member in subject.members), *subject.utterances])


def empty_utterances() -> list[str]:
    """Things people say that are about nothing."""
    return _lines("no-topic.txt")


def _lines(pattern: str) -> list[str]:
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob(pattern)))
    return [line for text in texts for line in text.splitlines() if line.strip() and line[0] != "#"]


def _member(text: str, rank: int) -> Member:
    names, _, stated = text.partition("=")
    article = None if text.startswith("~") or stated == "-" else title(stated or names.split("/")[0])
    folded = tuple(filter(None, map(fold, names.split("/"))))
    return Member(folded, article, text.startswith("~"), bool(stated), 0.5 + 0.5 / (1 + rank / 12))
