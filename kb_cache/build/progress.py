"""Shows how far a build is, on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from rich import progress
from rich.console import Console

Item = TypeVar("Item")

LOG_SECONDS = 60


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet)

    def track(self, items: Iterable[Item], doing: str, total: int | None = None) -> Iterator[Item]:
        """Yield the items under a bar. Without a terminal, a line is printed now and then instead."""
        if total is None and isinstance(items, Sized):
            total = len(items)
        with self._bar(doing, total, progress.MofNCompleteColumn()) as advance:
            for done, item in enumerate(items, 1):
                yield item
                advance(done)

    def reading(self, name: str, size: int) -> AbstractContextManager[Callable[[int], None]]:
        """A bar for a file. Call the result with the number of bytes read so far."""
        return self._bar(f"Reading {name}", size, progress.DownloadColumn())

    @contextmanager
    def _bar(
        self, doing: str, total: int | None, count: progress.ProgressColumn
    ) -> Iterator[Callable[[int], None]]:
        name = progress.TextColumn("{task.description:<32}", markup=False)
        columns = (name, progress.BarColumn(), count, progress.TimeElapsedColumn())
        with progress.Progress(*columns, console=self._console, refresh_per_second=2) as bar:
            task, logged = bar.add_task(doing, total=total), time.monotonic()

            def advance(done: int) -> None:
                nonlocal logged
                bar.update(task, completed=done)
                if total and not self._console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
                    logged = time.monotonic()
                    self.say(f"{doing}: {done / total:.0%}")

            yield advance

    def say(self, doing: str) -> None:
        self._console.print(doing, markup=False, highlight=False)
