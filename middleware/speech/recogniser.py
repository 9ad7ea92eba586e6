"""The engine and its threads, which all streams of a process share."""

import os
from collections.abc import Iterable
from typing import Literal, Self

from asr.engine import Engine, Request
from asr.voice import load_model
from middleware.models import Models
from middleware.speech.context import Context
from middleware.speech.decoder import Decoder
from middleware.speech.scheduler import Scheduler
from middleware.speech.settings import SpeechSettings
from middleware.speech.stream import SpeechStream

MAX_DEFAULT_WORKERS = 8
MAX_ALTERNATIVES = 10


class Recogniser:
    """Loading blocks. `engine` stands in for the one that the settings name."""

    def __init__(self, settings: SpeechSettings, models: Models, engine: Engine | None = None) -> None:
        self.settings = settings
        self.workers = settings.workers or min(max(1, _cores() // settings.threads), MAX_DEFAULT_WORKERS)
        self.engine = engine or self._load(models)
        load_model()
        self._scheduler = Scheduler(self.workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def stream(
        self,
        rate: int = 16000,
        endpoint: Literal["auto", "manual"] = "auto",
        partials: bool = False,
        words: bool = False,
        alternatives: int = 0,
        grammar: Iterable[str] | None = None,
        context: Context | None = None,
    ) -> SpeechStream:
        """A stream of 16-bit mono PCM at `rate`. With `endpoint` "manual", pauses do not end an utterance."""
        request = Request(words, min(alternatives, MAX_ALTERNATIVES), tuple(grammar) if grammar else None)
        context = context if self.settings.bias else None
        return SpeechStream(
            Decoder(
                self.engine, request, context, self._scheduler, self.settings.partial_s if partials else None
            ),
            self.settings,
            rate,
            manual=endpoint == "manual",
        )

    @property
    def backlog(self) -> int:
        """Utterances that wait for a worker."""
        return self._scheduler.waiting

    @property
    def dropped_partials(self) -> int:
        """Partial results that were left out for want of an idle core."""
        return self._scheduler.dropped_partials

    @property
    def overloaded(self) -> bool:
        """Whether new streams should be refused."""
        return self._scheduler.longest_wait_s > self.settings.max_wait_s

    def close(self) -> None:
        self._scheduler.close()

    def _load(self, models: Models) -> Engine:
        settings = self.settings
        folder = models.speech(settings.engine, settings.model)
        if settings.engine == "vosk":
            from asr.vosk import VoskEngine

            return VoskEngine(folder, restrict=settings.grammar)
        from asr.whisper.engine import WhisperEngine

        return WhisperEngine(folder, settings.device, lanes=2 * self.workers, threads=settings.threads)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
