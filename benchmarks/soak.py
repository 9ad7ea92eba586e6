"""Mixed speech and text on every protocol, with connections coming and going, for a long time.

    python -m benchmarks.soak DATA [--minutes 30]

It fails unless memory stays flat and every accepted utterance gets exactly one event.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import InvalidStatus
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStop
from wyoming.client import AsyncTcpClient

from benchmarks.interfaces.common import RATE, Data, Report, Server, chunks, next_event, pcm, say, server

SAMPLE_SECONDS = 5


class Soak:
    """Each visit has a dialog of its own, so the subscriber's events can be checked against what was sent."""

    def __init__(self, running: Server, data: Data) -> None:
        self.running = running
        self.texts = data.texts
        self.clips = [pcm(path) for path in data.clips]
        self.rng = random.Random(0)
        self.expected: dict[str, int] = {}
        self.published: defaultdict[str, list[int]] = defaultdict(list)
        self.visits: Counter[str] = Counter()
        self._ids = map(str, itertools.count())

    async def watch(self, watcher: ClientConnection) -> None:
        async for frame in watcher:
            event = json.loads(frame)
            self.published[event["dialog"]].append(event["number"])

    async def visit(self, kinds: list[Callable[[str], Awaitable[int]]], pause: float, until: float) -> None:
        while time.monotonic() < until:
            kind, dialog = self.rng.choice(kinds), next(self._ids)
            try:
                self.expected[dialog] = await kind(dialog)
                self.visits[kind.__name__] += 1
            except InvalidStatus:
                self.visits["refused"] += 1
            await asyncio.sleep(self.rng.uniform(0, 2 * pause))

    async def types(self, dialog: str) -> int:
        texts = self.rng.sample(self.texts, self.rng.randint(1, 6))
        async with self.running.connect(f"/v1/stream?dialog={dialog}") as client:
            await client.send(json.dumps({"type": "context", "terms": texts[0].split()}))
            for text in texts:
                assert json.loads(await say(client, text))["text"] == text
        return len(texts)

    async def errs(self, dialog: str) -> int:
        async with self.running.connect(f"/v1/stream?dialog={dialog}") as client:
            await client.send(self.rng.choice(["{", "[" * 10_000, b"OggS\0\2" + bytes(99)]))
            await next_event(client, "error")
        return 0

    async def subscribes(self, dialog: str) -> int:
        async with self.running.connect("/v1/events") as client:
            await asyncio.sleep(0.5)
            client.transport.abort()
        return 0

    async def speaks(self, dialog: str, vanish: bool = False) -> int:
        async with self.running.connect(f"/v1/stream?dialog={dialog}&endpoint=manual") as client:
            for chunk in chunks(self.rng.choice(self.clips)):
                await client.send(chunk)
                await asyncio.sleep(0.05)
            await say(client, "that is all")  # its answer shows that the audio was accepted
            if vanish:
                client.transport.abort()
            else:
                await client.send('{"type": "flush"}')
                await next_event(client, "utterance")
        return 2

    async def vanishes(self, dialog: str) -> int:
        return await self.speaks(dialog, vanish=True)

    async def speaks_vosk(self, dialog: str) -> int:
        heard = 0
        async with self.running.connect(f"/?dialog={dialog}") as client:
            await client.send(json.dumps({"config": {"sample_rate": RATE}}))
            for frame in [*chunks(self.rng.choice(self.clips)), '{"eof" : 1}']:
                await client.send(frame)
                heard += len(json.loads(await client.recv()).get("utterances", ()))
        return max(heard, 1)

    async def speaks_wyoming(self, dialog: str) -> int:
        async with AsyncTcpClient("127.0.0.1", self.running.wyoming_port) as client:
            await client.write_event(Transcribe(context={"dialog": dialog}).event())
            await client.write_event(AudioChunk(RATE, 2, 1, self.rng.choice(self.clips)).event())
            await client.write_event(AudioStop().event())
            answer = await client.read_event()
        return int(answer is not None and answer.data.get("code") != "overloaded")


async def soak(data: Data, minutes: float, report: Report) -> None:
    os.environ["ABOUTNESS_LIMITS__DIALOG_IDLE_SECONDS"] = "60"  # so that dialogs go as well as come
    async with (
        server("--domains", data.domains, "--wyoming-port", 0) as running,
        running.connect("/v1/events?type=utterance") as watcher,
    ):
        run, until, memory = Soak(running, data), time.monotonic() + 60 * minutes, []
        typing = [run.types, run.types, run.types, run.errs, run.subscribes]
        speaking = [run.speaks, run.vanishes, run.speaks_vosk, run.speaks_wyoming]
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(run.watch(watcher))
            visitors = [run.visit(typing, 1, until) for _ in range(4)]
            visitors += [run.visit(speaking, 8, until) for _ in range(2)]
            visiting = [tasks.create_task(visitor) for visitor in visitors]
            while not all(task.done() for task in visiting):
                await asyncio.sleep(SAMPLE_SECONDS)
                memory.append(running.megabytes)
            running.process.terminate()  # the watcher gets what is left, and is then closed

    sixth = max(len(memory) // 6, 1)
    levels = [median(memory[first : first + sixth]) for first in range(0, len(memory) - sixth + 1, sixth)]
    print("Visits:", dict(run.visits))
    print("Resident MB in each sixth of the run:", ", ".join(f"{level:.0f}" for level in levels))
    wrong = {
        dialog: (run.expected.get(dialog, 0), run.published[dialog])
        for dialog in {*run.expected, *run.published}
        if run.published[dialog] != list(range(1, run.expected.get(dialog, 0) + 1))
    }
    report.row("Utterances accepted", sum(run.expected.values()), "")
    report.row("Dialogs with a missing, doubled or misordered event", len(wrong), "", most=0)
    report.row("Resident memory: the last sixth over the third", levels[-1] / levels[2], "x", most=1.02)
    report.row("Resident memory: highest", max(memory), "MB", most=800)
    for dialog, (count, numbers) in list(wrong.items())[:10]:
        print(f"dialog {dialog}: {count} accepted, published {numbers}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds eval/ and speech/")
    parser.add_argument("--minutes", type=float, default=30)
    options, report = parser.parse_args(), Report()
    asyncio.run(soak(Data(options.data, seed=0), options.minutes, report))
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
