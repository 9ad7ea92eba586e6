"""The server's own microphone, as one more dialog."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from middleware.dialogs import ANYONE
from middleware.events import Error, Event
from middleware.messages import AudioOptions
from middleware.server.service import Service
from middleware.server.tasks import running
from middleware.speech.microphone import Microphone
from middleware.stream import Stream


@asynccontextmanager
async def publish_microphone(service: Service, dialog_id: str) -> AsyncIterator[None]:
    """The dialog belongs to the first token, if there is one, so that not every allowed client can listen."""

    async def count_errors(event: Event) -> None:
        if isinstance(event, Error):
            service.metrics.count_error(event)

    async def feed() -> None:
        async for chunk in chunks:
            await stream.feed(chunk)

    with service.pipeline.dialogs.hold(next(iter(service.settings.tokens), ANYONE), dialog_id) as dialog:
        async with (
            Stream(service.pipeline, dialog, count_errors, AudioOptions()) as stream,
            aclosing(aiter(Microphone(service.settings.microphone_device))) as chunks,
        ):
            await stream.feed(await anext(chunks))  # a device that cannot be opened stops the start
            async with running(feed()):
                yield
