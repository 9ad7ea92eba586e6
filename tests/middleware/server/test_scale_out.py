"""The shipped HAProxy configuration, with two real servers."""

import asyncio
import os
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from tests.middleware.serving import (
    DOMAINS,
    KITCHEN,
    ROOT,
    eventually,
    get,
    metric,
    server_process,
    stream,
    websocket,
)
from tests.support import free_port, require

DIALOGS = [f"robot-{number}" for number in range(20)]
ARGUMENTS = ("--no-speech", "--domains", DOMAINS)


@pytest.fixture
async def cluster():
    haproxy, port = require("haproxy"), free_port()
    async with server_process(*ARGUMENTS) as one, server_process(*ARGUMENTS) as two:
        ports = {"FRONT": port, "SERVER_1": one.port, "SERVER_2": two.port}
        proxy = await asyncio.create_subprocess_exec(
            *(haproxy, "-db", "-n", "200", "-f", ROOT / "deploy" / "haproxy.cfg"),
            env=os.environ | {name: f"127.0.0.1:{port}" for name, port in ports.items()},
            stderr=subprocess.DEVNULL,
        )
        front = SimpleNamespace(url=f"ws://127.0.0.1:{port}")

        async def answers():
            with suppress(httpx.TransportError):
                return (await get(front, "/healthz")).is_success

        try:
            await eventually(answers)
            yield front, one, two
        finally:
            proxy.kill()
            await proxy.wait()


async def numbers(front):
    """Each dialog connects anew and says one thing."""

    async def say(dialog):
        async with stream(front, f"dialog={dialog}") as client:
            return (await client.say(KITCHEN))["number"]

    return await asyncio.gather(*map(say, DIALOGS))


async def test_a_dialog_keeps_to_one_server_and_goes_on_when_that_is_killed(cluster):
    front, one, two = cluster
    assert (await numbers(front), await numbers(front)) == ([1] * 20, [2] * 20)
    doomed, spared = [await metric(server, "dialogs") for server in (one, two)]
    assert doomed + spared == 20
    assert min(doomed, spared) > 0

    one.process.kill()
    await one.process.wait()
    moved = await numbers(front)
    assert sorted(moved) == [1] * int(doomed) + [3] * int(spared)

    async with server_process(*ARGUMENTS, "--port", one.port) as again:

        async def is_back():
            async with stream(front):
                return await metric(again, "connections", protocol="stream")

        await eventually(is_back)
        async with websocket(front, f"/v1/events?dialog={DIALOGS[moved.index(1)]}") as watcher:
            assert await numbers(front) == [number + 1 for number in moved]
            assert (await watcher.next())["number"] == 2
