"""The error of this package."""

from pathlib import Path


class DomainError(Exception):
    """A domain's file or folder cannot be used. The message is one line: file, line, cause."""

    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else str(self.path)
        return f"{place}: {' '.join(self.cause.split())[:300]}"
