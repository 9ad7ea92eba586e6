"""The shipped HAProxy configuration, with two real servers and a real broker."""

import asyncio
import json
import os
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from types import SimpleNamespace

import httpx

from aboutness import Client, Disconnected
from tests.middleware.outputs.peers import Mosquitto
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


@asynccontextmanager
async def haproxy(one, two):
    ports = {"FRONT": free_port(), "SERVER_1": one.port, "SERVER_2": two.port}
    proxy = await asyncio.create_subprocess_exec(
        *(require("haproxy"), "-db", "-n", "200", "-f", ROOT / "deploy" / "haproxy.cfg"),
        env=os.environ | {name: f"127.0.0.1:{port}" for name, port in ports.items()},
        stderr=subprocess.DEVNULL,
    )
    front = SimpleNamespace(url=f"ws://127.0.0.1:{ports['FRONT']}")

    async def answers():
        with suppress(httpx.TransportError):
            return (await get(front, "/healthz")).is_success

    try:
        await eventually(answers)
        yield front
    finally:
        proxy.kill()
        await proxy.wait()


async def say_on_new_connections(front):
    async def say(dialog):
        async with Client(front.url, dialog=dialog) as client:
            return (await client.label(KITCHEN)).number

    return await asyncio.gather(*map(say, DIALOGS))


async def say_with_one_retry(client):
    try:
        return await client.label(KITCHEN)
    except Disconnected:
        return await client.label(KITCHEN)


async def test_a_dialog_keeps_to_one_server_and_goes_on_when_that_is_killed(tmp_path):
    async with AsyncExitStack() as stack:
        start = stack.enter_async_context
        broker = stack.enter_context(Mosquitto(tmp_path))
        published = stack.enter_context(broker.subscriber("aboutness/dialogs/+/utterance"))
        arguments = ("--no-speech", "--domains", DOMAINS, "--mqtt", broker.url)
        one, two = [await start(server_process(*arguments)) for _ in range(2)]
        front = await start(haproxy(one, two))

        assert [await say_on_new_connections(front) for _ in range(2)] == [[1] * 20, [2] * 20]
        doomed, spared = [int(await metric(server, "dialogs")) for server in (one, two)]
        assert doomed + spared == 20
        assert min(doomed, spared) > 0
        await eventually(lambda: len(published) == 40)

        clients = [await start(Client(front.url, dialog=dialog)) for dialog in DIALOGS]
        for client in clients:
            await client.pin("music")
        one.process.kill()
        await one.process.wait()
        events = await asyncio.gather(*map(say_with_one_retry, clients))
        numbers = [event.number for event in events]
        assert sorted(numbers) == [1] * doomed + [3] * spared
        assert {event.domain for event in events} == {"music"}

        again = await start(server_process(*arguments, "--port", one.port))

        async def is_back():
            async with stream(front):
                return await metric(again, "connections", protocol="stream")

        await eventually(is_back)
        watcher = await start(websocket(front, f"/v1/events?dialog={DIALOGS[numbers.index(1)]}"))
        assert await say_on_new_connections(front) == [number + 1 for number in numbers]
        assert (await watcher.next())["number"] == 2
        await eventually(lambda: len({json.loads(message.payload)["id"] for message in published}) == 80)
