"""Publishes events over MQTT, with each dialog's domain and the server's status retained."""

import asyncio
import os
import socket
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from middleware.events import Utterance
from middleware.outputs.broker import Broker, tls_context
from middleware.outputs.envelope import Envelope
from middleware.outputs.output import Output, Rejected
from middleware.outputs.settings import MqttSettings
from middleware.settings import Limits

GOODBYE_SECONDS = 1


class Mqtt(Output):
    concurrency = 16

    def __init__(self, settings: MqttSettings, port: int, limits: Limits) -> None:
        self._settings = settings
        self._limits = limits
        self._tls = tls_context(settings)
        name = settings.name or f"{socket.gethostname()}-{port or os.getpid()}"
        self._status = f"{settings.prefix}/servers/{name}/status"
        self._domains: OrderedDict[str, tuple[str, float]] = OrderedDict()  # by topic, with when each expires

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[None]:
        broker = self._broker = Broker(self._settings, self._tls, will=(self._status, "offline"))
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                await broker.open()
                with suppress(Rejected):  # the broker's rules may allow only the events
                    await broker.publish(self._status, "online", retain=True)
            try:
                await self._restore_domains()
                yield
            finally:  # a clean disconnection cancels the will
                with suppress(OSError, Rejected):
                    async with asyncio.timeout(GOODBYE_SECONDS):
                        await broker.publish(self._status, "offline", retain=True)
        finally:
            broker.close()

    async def watch(self) -> None:
        await self._broker.lost.wait()

    async def send(self, envelope: Envelope) -> None:
        event, dialog = envelope.event, f"{self._settings.prefix}/dialogs/{envelope.address}"
        jobs = (
            [self._publish_domain(f"{dialog}/domain", event.domain)] if isinstance(event, Utterance) else []
        )
        jobs.append(self._broker.publish(f"{dialog}/{event.type}", envelope.json()))
        await asyncio.gather(*jobs)  # they leave in this order, with no wait for the broker between them

    async def _publish_domain(self, topic: str, domain: str | None) -> None:
        """It expires when the server would forget the dialog. An empty payload clears it."""
        life = self._limits.dialog_idle_seconds
        self._domains.pop(topic, None)
        if domain:
            self._domains[topic] = domain, time.monotonic() + life
        if len(self._domains) > self._limits.dialogs:
            self._domains.popitem(last=False)
        await self._broker.publish(topic, domain or "", retain=True, expiry=life)

    async def _restore_domains(self) -> None:
        """A broker that has restarted may have lost what it retained."""
        for topic, (domain, end) in self._domains.items():
            if (life := end - time.monotonic()) > 0:
                with suppress(Rejected):
                    await self._broker.publish(topic, domain, retain=True, expiry=life)
