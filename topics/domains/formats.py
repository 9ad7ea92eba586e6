"""Hands each file to the reader of its format. The readers' libraries load only when they are needed."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from topics.domains.content import Content
from topics.domains.folder import WORD_LISTS, YAML, DomainFiles
from topics.domains.source import Source

if TYPE_CHECKING:
    from rdflib import Graph

    from topics.domains.yaml_tree import Node

MAX_PHRASES = 200_000  # of one domain; each has to be encoded


def read_domain(files: DomainFiles) -> Content:
    from topics.domains import lists, rasa

    content = Content()
    documents = [document for source in files.sources if _is_yaml(source) for document in _documents(source)]
    bot = [document for document in documents if _is_rasa(document)]
    # A Rasa project also holds settings, credentials and test reports, which say nothing of its subject.
    is_project = any(document.source.path.stem.casefold() != files.name.casefold() for document in bot)
    for document in documents:
        if _is_hassil(document):
            from topics.domains.templates import read_templates

            shared = [definitions for source in files.shared for definitions in _shared(source)]
            read_templates(document, [*documents, *shared], content)
        elif _is_rasa(document):
            rasa.read_rasa(document, content)
        elif not is_project or document.has("terms", "examples", "description", "always"):
            lists.read_own(document, content)
    for source in files.sources:
        if source.suffix in WORD_LISTS:
            lists.read_word_list(source, content)
        elif is_ontology(source) and not (is_project and source.suffix in (".json", ".xml")):
            from topics.domains.ontology import read_ontology
            from topics.domains.rdf import parse_ontology

            read_ontology(parse_ontology(source), content)
    if not content and not documents:
        raise files.sources[0].error("holds no terms; add some, or remove the file")
    if len(content) > MAX_PHRASES:
        raise files.sources[0].error(f"the domain has more than {MAX_PHRASES:,} terms and examples")
    return content


def union(domains: Iterable[DomainFiles]) -> "Graph":
    """One graph with every statement of these domains' ontologies."""
    from rdflib import Graph

    from topics.domains.rdf import parse_ontology

    whole = Graph()
    for source in (source for files in domains for source in files.sources if is_ontology(source)):
        graph = parse_ontology(source)
        whole += graph
        for prefix, namespace in graph.namespaces():
            whole.bind(prefix, namespace, override=False)
    return whole


def is_ontology(source: Source) -> bool:
    return source.suffix not in WORD_LISTS and not _is_yaml(source)


def _is_yaml(source: Source) -> bool:
    """JSON is YAML, unless it has the keywords of JSON-LD."""
    return source.suffix in YAML or (
        source.suffix == ".json" and b'"@' not in source.data.replace(b"\0", b"")
    )


def _documents(source: Source) -> list["Node"]:
    from topics.domains.yaml_tree import parse_yaml

    return parse_yaml(source, source.text())


_shared = lru_cache(maxsize=256)(_documents)  # every domain of a folder asks for the same ones


def _is_hassil(document: "Node") -> bool:
    return document["intents"].kind == "mapping" or document["data"].kind == "list"


def _is_rasa(document: "Node") -> bool:
    from topics.domains.rasa import KEYS

    return document.has(*KEYS) and not document.has("terms", "examples") and not _is_hassil(document)
