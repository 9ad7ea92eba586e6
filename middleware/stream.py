"""A live exchange with one client: audio, text and control go in, and events come out in the same order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Self

from asr.errors import EngineError
from middleware.dialogs import Dialog
from middleware.events import Event, Flushed
from middleware.faults import explain
from middleware.messages import AudioOptions, Context
from middleware.pipeline import Pipeline
from middleware.speech import results
from middleware.turns import Turns

if TYPE_CHECKING:
    from middleware.speech import SpeechStream


class Stream:
    """`emit` is awaited with each event. Leaving the block finishes the open utterance; only a cancellation
    abandons it. Until audio comes, a stream holds no task and nothing of the recogniser's."""

    def __init__(
        self,
        pipeline: Pipeline,
        dialog: Dialog,
        emit: Callable[[Event], Awaitable[None]],
        options: AudioOptions,
        terms: Sequence[str] = (),
        grammar: Sequence[str] = (),
    ) -> None:
        self._pipeline = pipeline
        self._dialog = dialog
        self._emit = emit
        self._turns = Turns(pipeline, dialog, options, terms=terms, grammar=grammar)
        self._speech: SpeechStream | None = None
        self._relay: asyncio.Task[None] | None = None
        self._muted = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not (self._speech and self._relay):
            return
        try:
            if kind is None or issubclass(kind, Exception):
                self._speech.end()
                await self._relay
        finally:
            self._relay.cancel()
            await self._speech.aclose()

    async def feed(self, pcm: bytes) -> None:
        """Waits while the recogniser is behind, so that no audio is lost."""
        if self._speech is None:
            self._speech = self._turns.open_speech()
            self._speech.mute(self._muted)
            self._relay = asyncio.create_task(self._relay_results(self._speech))
        await self._speech.feed(pcm)

    def mute(self, on: bool) -> None:
        self._muted = on
        if self._speech:
            self._speech.mute(on)

    async def settle(self) -> None:
        """Wait until the audio so far has given all the events that it will."""
        if self._speech and self._relay:
            settled = asyncio.get_running_loop().create_future()
            await self._speech.mark(settled)
            await asyncio.wait([settled, self._relay], return_when=asyncio.FIRST_COMPLETED)

    async def flush(self) -> None:
        if self._speech:
            await self._speech.flush()
            await self.settle()
        await self._emit(Flushed(dialog=self._dialog.id))

    async def say(self, text: str) -> None:
        await self.settle()
        for event in await self._turns.typed(text):
            await self._emit(event)

    async def steer(self, context: Context) -> None:
        """Apply all of a context, or, if a part is refused, none of it."""
        given, terms = context.model_fields_set, self._pipeline.check_terms(context.terms or ())
        await self.settle()
        async with self._dialog.turn:
            if "domain" in given:
                self._pipeline.pin(self._dialog, context.domain)
            if "terms" in given:
                self._dialog.terms = terms

    async def reset(self) -> None:
        await self.settle()
        async with self._dialog.turn:
            self._dialog.reset()

    async def _relay_results(self, speech: "SpeechStream") -> None:
        async for result in speech:
            try:
                await self._relay_result(result)
            except Exception as error:  # one utterance is lost, and the client is told; the stream goes on
                await self._emit(explain(error))

    async def _relay_result(self, result: results.Result) -> None:
        match result:
            case results.Final():
                for event in await self._turns.heard(result):
                    await self._emit(event)
            case results.Partial():
                if partial := await self._turns.hearing(result):
                    await self._emit(partial)
            case results.Failed():
                raise EngineError(result.message)
            case results.Mark():
                result.token.set_result(None)
