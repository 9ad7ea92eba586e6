"""The command line, each time from a cold process."""

import subprocess
import tempfile
import time
import wave
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil

from benchmarks.interfaces.common import COMMAND, RATE, Data, Report, pcm


def _run(*arguments: object, stdin: str = "") -> tuple[float, float]:
    """Seconds, and the highest resident megabytes that were seen."""
    with tempfile.TemporaryFile() as file:
        file.write(stdin.encode())
        file.seek(0)
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([*COMMAND, *map(str, arguments)], stdin=file, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        assert process.returncode == 0
        return time.perf_counter() - started, peak / 1e6


async def measure(data: Data, report: Report) -> None:
    domains = ("--domains", data.domains)
    _run("label", data.texts[0], *domains)  # prepares the domains, which happens once
    for name, arguments, most in (
        ("--help", ["--help"], 0.3),
        ("label TEXT", ["label", data.texts[1]], 2),
        ("label TEXT, with domains", ["label", data.texts[2], *domains], 2),
        ("listen FILE, with domains", ["listen", data.clips[0], *domains], None),
    ):
        report.row(f"Command: {name}", median(_run(*arguments)[0] for _ in range(5)), "s", most=most)
    for count in (100, 1_000):
        seconds, peak = _run("label", "--json", *domains, stdin="\n".join(data.texts[:count]))
        report.row(f"Command: label --json, {count:,} lines", seconds, "s")
    report.row("Resident memory: label", peak, "MB", most=400)


async def measure_hour(data: Data, report: Report) -> None:
    """An order every 10 seconds, for six minutes and for an hour."""
    clips, peaks = [pcm(path) for path in data.clips], []
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (6, 60):
            with wave.open(path := str(Path(folder, "long.wav")), "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                for clip, _ in zip(cycle(clips), range(minutes * 6)):
                    file.writeframes(clip[: 20 * RATE].ljust(20 * RATE, b"\0"))
            seconds, peak = _run("listen", "--json", path, "--domains", data.domains)
            report.row(f"Command: listen, {minutes} minutes of audio", seconds, "s")
            report.row(f"Resident memory: listen, {minutes} minutes of audio", peak, "MB", most=800)
            peaks.append(peak)
    report.row("Resident memory: the hour over the six minutes", peaks[1] / peaks[0], "x", most=1.1)
