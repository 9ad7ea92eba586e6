"""Folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that becomes `target` if the block succeeds.

    Writers of one target take turns, so each can clear what a killed one left behind.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, old, lock = (target.with_name(f".{target.name}.{end}") for end in ("draft", "old", "lock"))
    with FileLock(lock):
        if old.exists() and not target.exists():
            old.rename(target)  # killed between the two renames below
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            _flush(draft)
            if target.exists():
                target.rename(old)
            draft.rename(target)
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Otherwise a power cut could leave the new name on files that never reached the disk."""
    for path in folder.rglob("*"):
        if path.is_file() and os.access(path, os.W_OK):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
