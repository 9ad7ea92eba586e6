"""Whisper as an engine: which passes an utterance gets, and which reading wins."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

import ctranslate2

from asr.audio import Samples
from asr.engine import UNKNOWN, Abandoned, Bias, Hints, Request, Transcript, ranked
from asr.errors import ModelError
from asr.sounds import WORD, alike, near_misses
from asr.whisper.mending import mend
from asr.whisper.network import Encoded, Guess, Network
from asr.whisper.prompt import Prompt, write_prompt

log = logging.getLogger(__name__)

BEAM = 3  # with terms in the prompt; it costs a fifth more than one, as the weights are read once for all
TERM_BONUS = 0.5  # log-odds for each word of an expected term in a reading
UNSURE = -0.45  # a prompted reading that is less sure than this is checked against one with no prompt
LOST = -1.0  # a reading that is less sure than this is redone on the full window
NOISE, DOUBTFUL_NOISE = 0.6, 0.3  # the probability of no speech above which the audio is dropped
SAME_SOUND = 0.65
NEAR, MAX_NEAR = 0.6, 12  # terms that sound this much like a first pass go first in the next prompt


class WhisperEngine:
    incremental = False

    def __init__(self, folder: Path, device: str = "auto", lanes: int = 1, threads: int = 1) -> None:
        for name in ("model.bin", "config.json", "tokenizer.json"):
            if not (folder / name).is_file():
                raise ModelError(
                    f"{folder} has no {name}; give a Whisper model's folder, or a name such as base.en"
                )
        if device == "auto" and ctranslate2.get_cuda_device_count():
            try:
                self.network = Network(folder, "cuda", lanes, threads)
                return
            except RuntimeError as error:
                log.warning("CUDA does not work (%s), so Whisper runs on the CPU", error)
        try:
            self.network = Network(folder, "cuda" if device == "cuda" else "cpu", lanes, threads)
        except Exception as error:  # the tokenizer raises nothing more particular
            remedy = 'set speech.device = "cpu"' if device == "cuda" else "delete it and fetch it again"
            raise ModelError(f"cannot load the Whisper model in {folder}: {error}; {remedy}") from error

    def hear(self, request: Request) -> "WhisperHearing":
        return WhisperHearing(self.network, request)


class WhisperHearing:
    """Keeps nothing between calls, so what ran ahead of the final cannot change it."""

    def __init__(self, network: Network, request: Request) -> None:
        self._network, self._request = network, request

    def peek(self, samples: Samples, bias: Bias | None, abandoned: Event) -> str:
        passes = _Passes(self._network, self._request, samples, bias, abandoned)
        guess = passes.quick()
        return "" if guess.looped or guess.sureness < 2 * LOST else guess.text.rstrip(".…")

    def finish(self, samples: Samples, bias: Bias | None, abandoned: Event, doubtful: bool) -> Transcript:
        return _Passes(self._network, self._request, samples, bias, abandoned).transcript(doubtful)


class _Passes:
    """The decodings of one stretch of audio, which share its encoding."""

    def __init__(
        self, network: Network, request: Request, samples: Samples, bias: Bias | None, abandoned: Event
    ) -> None:
        self._network, self._request, self._samples = network, request, samples
        self._bias, self._abandoned = bias, abandoned
        self._audio = self._encode(full=False)
        self._readings: dict[Prompt, list[Guess]] = {}

    def quick(self) -> Guess:
        prompt = write_prompt(self._network.tokens, self._hints())
        self._go_on()
        return self._network.decode(self._audio, prompt.tokens)[0]

    def transcript(self, doubtful: bool) -> Transcript:
        if doubtful and self._best(Prompt()).no_speech > DOUBTFUL_NOISE:
            return Transcript()
        prompt, terms = self._choose_prompt()
        guess = self._best(prompt)
        if guess.no_speech > NOISE and guess.sureness < UNSURE and not prompt.tokens:
            return Transcript()
        if guess.looped or guess.sureness < LOST:
            guess = self._redo(prompt)
        if not WORD.search(guess.text):
            return Transcript()
        self._go_on()
        text = mend(self._network, self._audio, guess.text, terms)
        readings = [replace(guess, text=text), *self._readings[prompt][1 : self._request.alternatives]]
        alternatives = ranked([each.text for each in readings], [each.likelihood for each in readings])
        return Transcript(
            text,
            math.exp(guess.sureness),
            self._network.words(self._audio, text) if self._request.words else (),
            alternatives if self._request.alternatives else (),
        )

    def _choose_prompt(self) -> tuple[Prompt, Sequence[str]]:
        """The prompt whose reading is to be believed, and the terms that fit what was said."""
        prompt = write_prompt(self._network.tokens, self._hints())
        hints = self._hints(self._best(prompt).text)
        if prompt.terms and not hints.terms:  # it is about something else, which those terms can only harm
            prompt = Prompt()
            hints = self._hints(self._best(prompt).text)
        if hints.terms:
            near = [each.term for each in near_misses(self._best(prompt).text, hints.terms, NEAR, MAX_NEAR)]
            better = write_prompt(self._network.tokens, hints)
            if not set(near) <= set(better.terms):
                better = write_prompt(self._network.tokens, replace(hints, terms=(*near, *hints.terms)))
            new = set(better.terms) - set(prompt.terms)
            if new.intersection(near) or len(new) > len(better.terms) / 2:
                prompt = better
        if prompt.tokens and not self._is_believable(prompt):
            prompt = Prompt()
        return prompt, hints.terms

    def _is_believable(self, prompt: Prompt) -> bool:
        """A prompt may choose among words that sound alike, but may not bring in words of its own."""
        guess = self._best(prompt)
        if guess.sureness >= UNSURE and not guess.looped and guess.no_speech < DOUBTFUL_NOISE:
            return True
        unbiased = self._best(Prompt())
        gained = prompt.said_in(guess.text) - prompt.said_in(unbiased.text)
        return bool(gained) and unbiased.no_speech < NOISE and alike(guess.text, unbiased.text) >= SAME_SOUND

    def _best(self, prompt: Prompt) -> Guess:
        if prompt not in self._readings:
            self._go_on()
            beam = max(BEAM if prompt.terms else 1, self._request.alternatives)
            guesses = self._network.decode(self._audio, prompt.tokens, beam)
            self._readings[prompt] = sorted(guesses, key=lambda guess: _merit(guess, prompt), reverse=True)
        return self._readings[prompt][0]

    def _redo(self, prompt: Prompt) -> Guess:
        short = self._audio, self._readings[prompt]
        before = self._best(prompt)
        self._audio = self._encode(full=True)
        del self._readings[prompt]
        if _merit(self._best(prompt), prompt) < _merit(before, prompt):
            self._audio, self._readings[prompt] = short
        return self._best(prompt)

    def _hints(self, text: str | None = None) -> Hints:
        hints = Hints()
        if self._bias:
            hints = self._bias.before() if text is None else self._bias.after(text)
        phrases = (phrase for phrase in self._request.grammar or () if phrase != UNKNOWN)
        return replace(hints, terms=(*phrases, *hints.terms))

    def _encode(self, full: bool) -> Encoded:
        self._go_on()
        return self._network.encode(self._samples, full)

    def _go_on(self) -> None:
        if self._abandoned.is_set():
            raise Abandoned


def _merit(guess: Guess, prompt: Prompt) -> tuple[bool, float]:
    expected = sum(len(term.split()) for term in prompt.said_in(guess.text) if term in prompt.terms)
    return not guess.looped, guess.likelihood + TERM_BONUS * expected
