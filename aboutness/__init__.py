"""Tells a robot or voice assistant what its user is talking about.

These names are the public API. The packages behind them may change in any release.
"""

from asr.errors import SpeechError
from kb_cache.errors import KnowledgeError
from middleware.client import Client, Disconnected, subscribe
from middleware.configuration import load_settings
from middleware.dialogs import Dialog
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
from middleware.outputs.running import run_outputs
from middleware.pipeline import Pipeline
from middleware.schema import json_schema
from middleware.settings import Settings
from middleware.speech.microphone import Microphone
from topics.domains import DomainError
from topics.meaning import Repair, Sense, Term, Topic
from topics.selection import Candidate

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
