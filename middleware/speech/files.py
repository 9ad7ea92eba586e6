"""Sends a file through a stream, exactly as a client would."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from asr.files import AudioFile
from middleware.speech.results import Result
from middleware.speech.stream import SpeechStream

Progress = Callable[[float, float | None], None]  # seconds read, and the file's length if it is known


async def hear_file(
    open_stream: Callable[..., SpeechStream], path: Path, progress: Progress | None = None
) -> AsyncGenerator[Result, None]:
    """The results for a file. `open_stream(rate=...)` makes the stream. Raises `AudioError`."""
    with await asyncio.to_thread(AudioFile, Path(path)) as file:
        stream = open_stream(rate=file.rate)
        stream.wait_forever()
        reading = asyncio.create_task(_feed(file, stream, progress))
        try:
            async with aclosing(stream.__aiter__()) as results:
                async for result in results:
                    yield result
        finally:
            await stream.aclose()
            await asyncio.wait([reading])  # not cancelled: its thread must be done before the file closes
            damage = reading.exception()
        if damage:
            raise damage


async def _feed(file: AudioFile, stream: SpeechStream, progress: Progress | None) -> None:
    blocks, read = iter(file), 0.0
    try:
        while not stream.closed and (block := await asyncio.to_thread(next, blocks, None)) is not None:
            await stream.feed(block)
            read += len(block) / 2 / file.rate
            if progress:
                progress(read, file.seconds)
    finally:
        stream.end()
