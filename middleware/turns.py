"""One client's turns in a dialog: each is labelled off the event loop and published in the dialog's order."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from middleware.dialogs import Dialog
from middleware.events import Alternative, Partial, TimedWord, TopicChanged, Utterance
from middleware.messages import AudioOptions
from middleware.speech import results

if TYPE_CHECKING:
    from middleware.pipeline import Pipeline
    from middleware.speech import SpeechStream

# A text is due when its client's last one ended, and later by its length. So a client that never pauses, or
# sends long texts, waits behind the others, and speech, which is due at once, waits behind nobody.
DELAY_A_CHARACTER = 0.001
NEWCOMERS_LEAD = 5.0
LONG_TEXT = 1_000  # characters

Outcome = tuple[Utterance] | tuple[Utterance, TopicChanged]


class Turns:
    """`terms` bias only this client's audio. `grammar` restricts Vosk, and biases Whisper."""

    def __init__(
        self,
        pipeline: "Pipeline",
        dialog: Dialog,
        options: AudioOptions,
        *,
        terms: Sequence[str] = (),
        grammar: Sequence[str] = (),
        source: str | None = None,
    ) -> None:
        self.pipeline = pipeline
        self.dialog = dialog
        self._options = options
        self._terms = tuple(terms)
        self._grammar = list(grammar) or None
        self._source = source
        self._last_ended = time.perf_counter() - NEWCOMERS_LEAD

    def open_speech(self, **changes: Any) -> "SpeechStream":
        """A stream of the recogniser, biased by the dialog."""
        from middleware.speech import DialogContext

        dialog = self.dialog
        context = DialogContext(
            self.pipeline.interpreter, lambda: dialog.state, lambda: self._terms + dialog.terms, dialog.lock
        )
        options = self._options.model_dump() | changes
        return self.pipeline.recogniser.stream(**options, grammar=self._grammar, context=context)

    async def typed(self, text: str) -> Outcome:
        self.pipeline.check_text(text)
        async with self.pipeline.workers.long_job if len(text) > LONG_TEXT else nullcontext():
            events = await self._take(text, self._last_ended + len(text) * DELAY_A_CHARACTER)
        self._last_ended = time.perf_counter()
        return events

    async def heard(self, final: results.Final) -> Outcome:
        words = [TimedWord.model_validate(word, from_attributes=True) for word in final.words]
        others = [Alternative.model_validate(other, from_attributes=True) for other in final.alternatives]
        return await self._take(
            final.text,
            due=0.0,
            start=final.start,
            end=final.end,
            recognition_ms=round(final.seconds * 1000, 2),
            confidence=final.confidence,
            words=words if self._options.words else None,
            alternatives=others if self._options.alternatives else None,
            source=self._source,
        )

    async def hearing(self, so_far: results.Partial) -> Partial | None:
        """The topics so far, unless others wait for a worker: a partial is the first thing to go."""
        if self.pipeline.workers.waiting:
            self.pipeline.dropped_partials += 1
            return None
        event = await self.pipeline.workers.run(partial(self._preview, so_far.text))
        self.pipeline.publish(event, self.dialog.user)
        return event

    async def _take(self, text: str, due: float, **heard: Any) -> Outcome:
        job = partial(self.pipeline.interpret, text, self.dialog, time.perf_counter(), **heard)
        async with self.dialog.turn:
            events = await self.pipeline.workers.run(job, due)
            for event in events:
                self.pipeline.publish(event, self.dialog.user)
        return events

    def _preview(self, text: str) -> Partial:
        with self.dialog.lock:
            result = self.pipeline.interpreter.preview(text, self.dialog.state)
        return Partial(
            dialog=self.dialog.id,
            text=text,
            senses=result.meaning.senses,
            repairs=result.meaning.repairs,
            topics=result.meaning.topics,
            domain=result.selection.domain,
        )
