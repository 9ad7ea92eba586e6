"""Titles of articles and categories, and their DBpedia IRIs."""

import re

CATEGORY = "Category:"
RESOURCE = "http://dbpedia.org/resource/"

# DBpedia encodes these alone: accents, commas, apostrophes and parentheses stay as they are.
_ESCAPES = {code: f"%{code:02X}" for code in [*range(32), *b'"#%<>?[\\]^`{|}']} | {ord(" "): "_"}
_QUALIFIER = re.compile(r" \([^()]*\)$")
_WORK_OR_PLACE = re.compile(
    r"\(.*(film|movie|album|song|band|novel|series|game|magazine|comics|name|play|EP|company|\d).*\)|, "
)


def iri(name: str) -> str:
    return RESOURCE + name.translate(_ESCAPES)


def title(target: str) -> str:
    """A link's target as MediaWiki reads it."""
    name = " ".join(target.partition("#")[0].replace("_", " ").split())
    return name[:1].upper() + name[1:]


def unqualified(name: str) -> str:
    """The name as people say it: "Mercury" for "Mercury (planet)"."""
    return _QUALIFIER.sub("", name.removeprefix(CATEGORY))


def looks_common(name: str) -> bool:
    """Whether a title could be a common noun's."""
    return unqualified(name)[1:].islower() and not _WORK_OR_PLACE.search(name)
