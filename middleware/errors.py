"""The errors of this package. Each message is one line that names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

Code = Literal[
    "bad_json",
    "bad_message",
    "bad_parameter",
    "bad_audio",
    "unknown_type",
    "unknown_domain",
    "text_too_long",
    "too_many_terms",
    "too_many_dialogs",
    "too_many_connections",
    "frame_too_large",
    "too_deep",
    "too_slow",
    "no_speech_engine",
    "overloaded",
    "draining",
    "unauthorized",
    "forbidden",
    "not_found",
    "engine_failed",
    "internal",
]


class MiddlewareError(Exception):
    """The product cannot do what it was asked to."""


class SettingsError(MiddlewareError):
    """The settings file, a variable or a flag is wrong."""


class Refused(MiddlewareError):
    """One request cannot be served. `code` is the one that an `error` event carries."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """The known name that a mistyped one probably stands for."""
    return next(iter(get_close_matches(wrong[:200].lower(), list(known), n=1)), None)


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped name: a question, or nothing if no known name is close."""
    meant = closest(wrong, known)
    return f"; did you mean {meant!r}?" if meant else ""
