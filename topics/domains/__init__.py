"""Domain files: YAML, word lists, ontologies and bots' training data, read into terms and examples."""

from topics.domains.errors import DomainError

__all__ = ["DomainError"]
