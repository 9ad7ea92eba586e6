"""A whole recording, or any source of chunks, as one run of events."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from contextlib import aclosing
from os import PathLike
from pathlib import Path

from asr.errors import EngineError
from middleware.events import Partial, Utterance
from middleware.speech import SpeechStream, results
from middleware.speech.files import Progress, hear_file
from middleware.turns import Turns

Chunks = bytes | Iterable[bytes] | AsyncIterable[bytes]
Audio = str | PathLike[str] | Chunks


async def listen(
    turns: Turns, audio: Audio, progress: Progress | None
) -> AsyncGenerator[Partial | Utterance, None]:
    await turns.pipeline.load_recogniser()
    if isinstance(audio, str | PathLike):
        heard = hear_file(turns.open_speech, Path(audio), progress)
    else:
        heard = _hear_chunks(turns.open_speech(), audio)
    failure = None
    async with aclosing(heard):
        async for result in heard:
            if isinstance(result, results.Final):
                yield (await turns.heard(result))[0]
            elif isinstance(result, results.Partial) and (partial := await turns.hearing(result)):
                yield partial
            elif isinstance(result, results.Failed):
                failure = failure or result  # the utterances after it are still worth having
    if failure:
        raise EngineError(f"the speech at {failure.start:.1f} s was not recognised: {failure.message}")


async def _hear_chunks(speech: SpeechStream, chunks: Chunks) -> AsyncGenerator[results.Result, None]:
    feeder = asyncio.create_task(_feed(speech, chunks))
    try:
        async for result in speech:
            yield result
        await feeder
    finally:
        feeder.cancel()
        await speech.aclose()


async def _feed(speech: SpeechStream, chunks: Chunks) -> None:
    try:
        if isinstance(chunks, AsyncIterable):
            async for chunk in chunks:
                await speech.feed(chunk)
        else:
            source = iter([chunks] if isinstance(chunks, bytes | bytearray | memoryview) else chunks)
            while (next_chunk := await asyncio.to_thread(next, source, None)) is not None:  # it may block
                await speech.feed(bytes(next_chunk))
    finally:
        speech.end()
