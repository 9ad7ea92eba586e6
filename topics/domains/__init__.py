"""Domain files: YAML, word lists, ontologies and bots' training data, read into terms and examples."""

from topics.domains.content import Content
from topics.domains.errors import DomainError
from topics.domains.folder import DomainFiles, find_domains
from topics.domains.formats import read_domain, union

__all__ = ["Content", "DomainError", "DomainFiles", "find_domains", "read_domain", "union"]
