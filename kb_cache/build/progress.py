"""Shows how far a build is, on standard error."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from rich import progress
from rich.console import Console

Item = TypeVar("Item")


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet)

    def track(self, items: Iterable[Item], doing: str, total: int | None = None) -> Iterator[Item]:
        """Yield the items under a bar. Without a terminal, one line is printed when they are done."""
        if total is None and isinstance(items, Sized):
            total = len(items)
        columns = (
            progress.TextColumn("{task.description:<32}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
        )
        with progress.Progress(*columns, console=self._console, refresh_per_second=2) as bar:
            yield from bar.track(items, total, description=doing)

    def say(self, doing: str) -> None:
        self._console.print(doing, markup=False, highlight=False)
