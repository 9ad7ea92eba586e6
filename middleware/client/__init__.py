"""The typed asyncio client. It loads no model, and no library of the pipeline's."""

from middleware.client.connection import Disconnected, subscribe
from middleware.client.stream import Client

__all__ = ["Client", "Disconnected", "subscribe"]
