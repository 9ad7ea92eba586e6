"""The server's own microphone, as one more dialog."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from middleware.dialogs import ANYONE
from middleware.events import Error, Event
from middleware.messages import AudioOptions
from middleware.server.service import Service
from middleware.stream import Stream

OPENING_SECONDS = 1  # a device that cannot be opened says so within this time, and stops the start


@asynccontextmanager
async def publish_microphone(service: Service, dialog_id: str) -> AsyncIterator[None]:
    """The dialog belongs to the first token, if there is one, so that not every allowed client can listen."""
    from middleware.speech.microphone import Microphone

    async def count_errors(event: Event) -> None:
        if isinstance(event, Error):
            service.metrics.errors.labels(event.code).inc()

    with service.pipeline.dialogs.hold(next(iter(service.settings.tokens), ANYONE), dialog_id) as dialog:
        async with Stream(service.pipeline, dialog, count_errors, AudioOptions()) as stream:

            async def feed() -> None:
                async for chunk in Microphone(service.settings.microphone_device):
                    await stream.feed(chunk)

            feeder = asyncio.create_task(feed())
            try:
                if (await asyncio.wait([feeder], timeout=OPENING_SECONDS))[0]:
                    feeder.result()
                yield
            finally:
                feeder.cancel()
                await asyncio.wait([feeder])
