"""Gives freed memory back. glibc keeps each thread's peak, so that rare long utterances add up over weeks."""

import asyncio
import ctypes
import mmap
import platform
from collections import deque
from pathlib import Path

CHECK_SECONDS = 5
SLACK_BYTES = 64 * 2**20  # room for a usual utterance, which would otherwise have to ask for its pages again
STATUS = Path("/proc/self/statm")


def _resident_bytes() -> int:
    return int(STATUS.read_bytes().split()[1]) * mmap.PAGESIZE


async def trim_after_peaks() -> None:
    """Runs until cancelled, or ends at once where the allocator is another."""
    if platform.libc_ver()[0] != "glibc" or not await asyncio.to_thread(STATUS.exists):
        return
    trim = ctypes.CDLL(None).malloc_trim
    trimmed = deque([0], maxlen=4)  # the lowest counts: a trim may come in the middle of a peak
    while True:
        if _resident_bytes() > min(trimmed) + SLACK_BYTES:
            await asyncio.to_thread(trim, ctypes.c_size_t(0))
            trimmed.append(_resident_bytes())
        await asyncio.sleep(CHECK_SECONDS)
