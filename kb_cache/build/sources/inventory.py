"""Every title that the sources name, with what each source says it is."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

from kb_cache.build import lexicon
from kb_cache.build.glosses import gloss
from kb_cache.build.sources.files import Sources
from kb_cache.build.staging import LINK
from kb_cache.names import title

# A page's importance, counted in links.
VITAL, CURATED, MENTIONED = 10.0, 4.0, 1.0

_SEVERAL_MEANINGS = re.compile(
    r"^[^.]{0,60}\b((may|can|could|might) (also )?(mean|refer|stand for|be:|be any|have (several|many))"
    r"|(several|many|different|two|three|more than one) (different |possible )?(meanings?|things[.:]))"
)
_NOTICE = re.compile(
    r"^(For |This |These |The examples|Not to be|See also|Main article|Coordinates|Find s|It has been|Please"
    r"|Some of this|The neutrality|To report|\"|“)|redirects? here|Learn how"
)
_REDIRECTS_HERE = re.compile(r'^("[^.]*") redirects? here')
_SEE = re.compile(r"For (?:the |an? )?([^.]{3,70}?), see ([^.]+?)\.(?= |$)")
_DEFINES = re.compile(r" (is|are|was|were|refers|consists|means) ")


@dataclass
class Inventory:
    weights: Counter[str] = field(default_factory=Counter)
    glosses: dict[str, str] = field(default_factory=dict)
    english: set[str] = field(default_factory=set)  # known to be articles of the English Wikipedia
    simple: set[str] = field(default_factory=set)  # articles of the Simple English one
    ambiguous: set[str] = field(default_factory=set)
    hatnote_redirects: dict[str, str] = field(default_factory=dict)
    links: Counter[tuple[str, str]] = field(default_factory=Counter)  # by anchor and target

    def add_english(self, name: str, weight: float) -> None:
        if name.endswith("(disambiguation)"):
            return
        self.english.add(name)
        self.weights[name] = max(self.weights[name], weight)  # type: ignore[assignment]


def take_inventory(sources: Sources) -> Inventory:
    found = Inventory()
    for name, *_ in sources.rows("taxonomies/vital-*", 4):
        found.add_english(title(name), VITAL)
    for name, _, _ in sources.rows("taxonomies/kbpedia-titles", 3):
        found.add_english(title(name), CURATED)
    for synset in sources.records("wordnet/nouns"):
        if synset["wikipedia"]:
            found.add_english(title(synset["wikipedia"]), CURATED)
    for name, _ in sources.rows("subjects/english-*", 2):
        found.add_english(title(name), 0)
    for name, _ in sources.rows("subjects/english-*-*", 2):
        found.add_english(title(name), MENTIONED * 1.5)
    for subject in lexicon.subjects():
        for member in subject.members:
            if member.title and member.stated:
                found.add_english(member.title, VITAL)
    for article in sources.records("articles/vital-*"):
        _read_lead(found, title(unquote(article["title"])), article["paragraphs"])
    for article in sources.records("articles/simple-2017"):
        _read_simple(found, title(article["title"]), article["paragraphs"])
    for article in sources.records("articles/simple-2007"):
        if article["disambiguation"] and title(article["title"]) not in found.simple:
            found.ambiguous.add(title(article["title"]))
        for paragraph in article["paragraphs"]:
            found.links.update((anchor, title(target)) for target, anchor in LINK.findall(paragraph))
    for anchor, target, count in sources.rows("anchors/*", 3):
        found.links[anchor, title(target)] += int(count)
    found.ambiguous -= {name for name in found.english if found.weights[name] >= CURATED}
    return found


def _read_lead(found: Inventory, name: str, paragraphs: list[str]) -> None:
    """A lead mixes hatnotes, notices, a short description, captions and the opening sentence."""
    found.add_english(name, VITAL)
    for paragraph in paragraphs[:6]:
        if redirects := _REDIRECTS_HERE.match(paragraph):
            for source in re.findall(r'"([^"]+?),?"', redirects[1]):
                found.hatnote_redirects[title(source)] = name
        for meaning, other in _SEE.findall(paragraph):
            if not re.search(r"other |§| and ", meaning + other):
                found.add_english(title(other), MENTIONED * 2)
                found.glosses.setdefault(title(other), meaning)
    prose = [paragraph for paragraph in paragraphs if not _NOTICE.search(paragraph)]
    opening = next((text for text in prose if len(text) > 80 and _DEFINES.search(text)), "")
    summary = prose[0] if prose and len(prose[0]) < 110 and prose[0] in paragraphs[:3] else ""
    if summary or opening:
        found.glosses[name] = gloss(f"{summary}. {opening}" if summary and summary != opening else opening)


def _read_simple(found: Inventory, name: str, paragraphs: list[str]) -> None:
    if not paragraphs:
        return
    if _SEVERAL_MEANINGS.match(paragraphs[0]):
        found.ambiguous.add(name)
        return
    found.simple.add(name)
    found.weights[name] += min(1 + sum(map(len, paragraphs)) / 400, 8)  # type: ignore[assignment]
    if len(found.glosses.get(name, "")) < 70:
        found.glosses[name] = gloss(f"{found.glosses.get(name, '')} {paragraphs[0]}")
