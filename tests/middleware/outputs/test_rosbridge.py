"""Against a fake that, like rosbridge, takes only advertised topics and known fields."""

import json
from contextlib import suppress

import pytest
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from aboutness import Dialog, Partial
from tests.middleware.serving import KITCHEN, WEATHER, eventually

FIELDS = {
    "std_msgs/msg/String": {"data": str},
    "hri_msgs/msg/IdsList": {"ids": list},
    "hri_msgs/msg/LiveSpeech": {"incremental": str, "final": str, "confidence": float},
}
SPEECH = "/humans/voices/anonymous_speaker/speech"


class Bridge:
    def __init__(self):
        self.sockets, self._published = [], []

    async def serve(self, socket):
        self.sockets.append(socket)
        advertised = {}
        with suppress(ConnectionClosed):
            async for frame in socket:
                message = json.loads(frame)
                if message["op"] == "advertise":
                    advertised[message["topic"]] = FIELDS[message["type"]]
                elif all(
                    type(value) is advertised[message["topic"]][key] for key, value in message["msg"].items()
                ):
                    self._published.append(message)

    def on(self, topic):
        return [message["msg"] for message in self._published if message["topic"] == topic]


@pytest.fixture
async def bridge():
    bridge = Bridge()
    async with serve(bridge.serve, "127.0.0.1", 0) as server:
        bridge.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield bridge


async def test_live_speech_and_events(bridge, with_outputs):
    async with with_outputs(rosbridge={"url": bridge.url, "voices": {"hall": "visitor"}}) as pipeline:
        pipeline.publish(
            Partial(dialog="robot", text="take", senses=(), repairs=(), topics=(), domain=None), ""
        )
        await eventually(lambda: bridge.on(SPEECH))
        pipeline.label(KITCHEN, Dialog("robot"))
        pipeline.label(WEATHER, Dialog("hall"))
    assert bridge.on("/humans/voices/tracked") == [{"ids": ["anonymous_speaker", "visitor"]}]
    final = {"incremental": KITCHEN, "final": KITCHEN, "confidence": 1.0}
    assert bridge.on(SPEECH) == [{"incremental": "take"}, final]
    assert [speech["final"] for speech in bridge.on("/humans/voices/visitor/speech")] == [WEATHER]
    events = [json.loads(message["data"]) for message in bridge.on("/aboutness/events")]
    assert [event["domain"] for event in events if event["type"] == "utterance"] == ["kitchen", "weather"]


async def test_topics_are_advertised_again_after_a_break(bridge, with_outputs):
    async with with_outputs(
        rosbridge={"url": bridge.url, "live_speech": False, "topic": "/ears"}
    ) as pipeline:
        await eventually(lambda: bridge.sockets)
        await bridge.sockets[0].close()
        pipeline.label(KITCHEN)
    assert len(bridge.sockets) == 2
    assert json.loads(bridge.on("/ears")[0]["data"])["text"] == KITCHEN
    assert not bridge.on(SPEECH)
