"""Live DBpedia for a pipeline: utterances go in, and the pack learns what they name."""

import time
from pathlib import Path

from kb_cache.encoder import Encoder
from kb_cache.live.endpoint import Endpoint
from kb_cache.live.fetcher import Fetcher
from kb_cache.live.pack import LivePack
from kb_cache.live.store import Entry, Store
from middleware.settings import Settings
from topics.gaps import gaps
from topics.meaning import Meaning

REMEMBERED = 50_000  # phrases; past it, the cache on disk is asked again
RECHECK_SECONDS = 3_600  # then the cache is asked whether its answer is still fresh


class LiveDBpedia:
    def __init__(self, settings: Settings, encoder: Encoder, cache: Path) -> None:
        endpoint = Endpoint(settings.sparql or "")
        self.pack = LivePack(settings.pack)
        store = Store(cache, settings.sparql_cache_bytes)
        for entry in store.entries():
            self.pack.add(entry)
        store.close()
        self._answered: dict[str, float] = {}
        self.fetcher = Fetcher(endpoint, store, encoder, self._take) if settings.sparql_fetch else None

    def hear(self, meaning: Meaning) -> None:
        """Queue what the pack lacks. It touches neither the network nor the disk."""
        if self.fetcher:
            now = time.monotonic()
            self.fetcher.want(
                [each for each in gaps(meaning, self.pack) if self._answered.get(each, now) <= now]
            )

    def close(self) -> None:
        if self.fetcher:
            self.fetcher.close()

    def _take(self, entry: Entry) -> None:
        self.pack.add(entry)
        if len(self._answered) >= REMEMBERED:
            self._answered.clear()
        self._answered[entry.phrase] = time.monotonic() + RECHECK_SECONDS
