"""The asyncio side of speech: streams of audio that share one engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from middleware.speech.context import DialogContext
    from middleware.speech.recogniser import Recogniser
    from middleware.speech.stream import SpeechStream

__all__ = ["DialogContext", "Recogniser", "SpeechStream"]

_HOMES = {"DialogContext": "context", "Recogniser": "recogniser", "SpeechStream": "stream"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that reading the settings loads no audio library."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
