"""The errors of this package. Each message is one line that names the cause and the remedy."""


class SpeechError(Exception):
    """Speech cannot be recognised."""


class AudioError(SpeechError):
    """A file or a stream does not hold audio that we can read."""


class DeviceError(SpeechError):
    """A microphone cannot be used."""


class ModelError(SpeechError):
    """A model cannot be fetched, converted or loaded."""


class EngineError(SpeechError):
    """The engine failed on one utterance."""
