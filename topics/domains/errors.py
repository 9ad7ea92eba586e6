"""The error of this package."""


class DomainError(Exception):
    """A domain's file or folder cannot be used. The message is one line: file, line, cause."""
