"""A websocket as the protocols see it: reading ends quietly, and writing neither fails nor waits for ever."""

import asyncio
from collections.abc import AsyncIterator
from itertools import count

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import State

from middleware.events import Error, Event
from middleware.server.gate import Draining
from middleware.server.parsing import Target
from middleware.server.service import Service

FRAMES_A_TURN = 16


class Link:
    def __init__(self, socket: ServerConnection, service: Service, target: Target, user: str) -> None:
        self.socket = socket
        self.service = service
        self.target = target
        self.user = user
        self._explain_large_frames()

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        """The client's frames, until it leaves or the server drains."""
        for number in count(1):
            try:
                frame = await self.service.gate.read(self.socket.recv)
            except (ConnectionClosed, Draining):
                return
            yield frame
            if number % FRAMES_A_TURN == 0:
                await asyncio.sleep(0)  # buffered frames come with no wait, and others need the loop too

    async def emit(self, event: Event) -> None:
        if isinstance(event, Error):
            self.service.metrics.errors.labels(event.code).inc()
        await self.send(event.model_dump_json())

    async def send(self, text: str) -> None:
        """Send if the client is still there: what it said before it left is finished for the subscribers."""
        if self.socket.state is not State.OPEN:
            return
        try:
            async with asyncio.timeout(self.service.limits.stalled_seconds):
                await self.socket.send(text)
        except ConnectionClosed:
            pass
        except TimeoutError:
            self.service.metrics.errors.labels("too_slow").inc()
            self.socket.transport.abort()

    async def close(self, code: CloseCode, reason: str = "") -> None:
        # Frames that nobody reads any more would hide the client's answer to the closing handshake.
        discard = asyncio.create_task(self._discard_frames())
        try:
            async with asyncio.timeout(self.socket.close_timeout):
                await self.socket.close(code, reason)
        except TimeoutError:
            self.socket.transport.abort()
        finally:
            discard.cancel()

    async def _discard_frames(self) -> None:
        try:
            while True:
                await self.socket.recv(decode=False)
        except ConnectionClosed:
            pass

    def _explain_large_frames(self) -> None:
        """websockets closes as soon as a frame's header is over the limit. Put an `error` before that."""
        protocol, fail, service = self.socket.protocol, self.socket.protocol.fail, self.service

        def explain_and_fail(code: CloseCode | int, reason: str = "") -> None:
            if code == CloseCode.MESSAGE_TOO_BIG and protocol.state is State.OPEN:
                message = (
                    f"a frame may have at most {service.limits.frame_bytes:,} bytes (limits.frame_bytes)"
                )
                protocol.send_text(Error(code="frame_too_large", message=message).model_dump_json().encode())
                service.metrics.errors.labels("frame_too_large").inc()
            fail(code, reason)

        protocol.fail = explain_and_fail  # type: ignore[method-assign]
