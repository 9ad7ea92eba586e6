"""Tells a robot or voice assistant what its user is talking about.

These names are the public API. The packages behind them may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asr.errors import SpeechError
from kb_cache.errors import KnowledgeError
from middleware.client import Client, Disconnected, subscribe
from middleware.errors import MiddlewareError, Refused, SettingsError
from middleware.events import (
    Alternative,
    DialogEvent,
    Error,
    Event,
    Flushed,
    Partial,
    Ready,
    Reply,
    TimedWord,
    Timing,
    TopicChanged,
    Utterance,
)
from middleware.outputs.envelope import Envelope
from middleware.outputs.output import Output, Rejected, Retry
from topics.meaning import Repair, Sense, Term, Topic
from topics.selection import Candidate

if TYPE_CHECKING:
    from middleware.configuration import load_settings
    from middleware.dialogs import Dialog
    from middleware.outputs.running import run_outputs
    from middleware.pipeline import Pipeline
    from middleware.schema import json_schema
    from middleware.settings import Settings
    from middleware.speech.microphone import Microphone
    from topics.domains import DomainError

__all__ = [
    "Alternative",
    "Candidate",
    "Client",
    "Dialog",
    "DialogEvent",
    "Disconnected",
    "DomainError",
    "Envelope",
    "Error",
    "Event",
    "Flushed",
    "KnowledgeError",
    "Microphone",
    "MiddlewareError",
    "Output",
    "Partial",
    "Pipeline",
    "Ready",
    "Refused",
    "Rejected",
    "Repair",
    "Reply",
    "Retry",
    "Sense",
    "Settings",
    "SettingsError",
    "SpeechError",
    "Term",
    "TimedWord",
    "Timing",
    "Topic",
    "TopicChanged",
    "Utterance",
    "json_schema",
    "load_settings",
    "run_outputs",
    "subscribe",
]

# Imported on first use, so that a program that is only a client loads none of the models' libraries.
_HOMES = {
    "Dialog": "middleware.dialogs",
    "DomainError": "topics.domains",
    "Microphone": "middleware.speech.microphone",
    "Pipeline": "middleware.pipeline",
    "Settings": "middleware.settings",
    "json_schema": "middleware.schema",
    "load_settings": "middleware.configuration",
    "run_outputs": "middleware.outputs.running",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'aboutness' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
