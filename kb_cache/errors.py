"""The errors of this package. Each message is one line that names the cause and the remedy."""


class KnowledgeError(Exception):
    """A pack, a source or a cache cannot be used."""
