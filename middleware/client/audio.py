"""Whatever `listen` is given, as frames of PCM."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from os import PathLike
from pathlib import Path

Audio = str | PathLike[str] | bytes | Iterable[bytes] | AsyncIterable[bytes]

FRAME_BYTES = 32_000


async def frames(audio: Audio, rate: int) -> AsyncIterator[bytes]:
    async for chunk in _chunks(audio, rate):
        data = bytes(chunk)
        for first in range(0, len(data), FRAME_BYTES):
            yield data[first : first + FRAME_BYTES]


async def _chunks(audio: Audio, rate: int) -> AsyncIterator[bytes]:
    if isinstance(audio, bytes | bytearray | memoryview):
        yield bytes(audio)
    elif isinstance(audio, AsyncIterable):
        async for chunk in audio:
            yield chunk
    else:
        source = _decode(Path(audio), rate) if isinstance(audio, str | PathLike) else iter(audio)
        while (block := await asyncio.to_thread(next, source, None)) is not None:  # it may block
            yield block


def _decode(path: Path, rate: int) -> Iterator[bytes]:
    import numpy as np
    import soxr

    from asr.audio import to_pcm
    from asr.files import AudioFile

    with AudioFile(path) as file:
        resampler = soxr.ResampleStream(file.rate, rate, 1)
        for block in file:
            yield to_pcm(resampler.resample_chunk(np.frombuffer(block, "<i2") / np.float32(2**15)))
        yield to_pcm(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
