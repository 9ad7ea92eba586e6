"""The one pipeline behind the library, the command line and every protocol."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

from platformdirs import user_cache_path

from middleware.configuration import load_settings
from middleware.dialogs import Dialog, Dialogs
from middleware.errors import Refused, suggestion
from middleware.events import DialogEvent, Partial, Reply, Timing, TopicChanged, Utterance
from middleware.messages import AudioOptions
from middleware.models import Models
from middleware.settings import Settings
from middleware.turns import Outcome, Turns
from middleware.workers import Workers

if TYPE_CHECKING:
    from rdflib import Graph

    from middleware.dbpedia import LiveDBpedia
    from middleware.listening import Audio
    from middleware.speech import Recogniser
    from middleware.speech.files import Progress
    from topics.interpreter import Interpreter

log = logging.getLogger(__name__)

Subscriber = Callable[[DialogEvent, str], None]  # an event, and the user whose dialog it belongs to


class Pipeline:
    """Turns text or audio into events.

    Give it `Settings`, or the arguments of `load_settings`: `Pipeline(domains="domains")`.
    The speech model is loaded when it is first needed.
    """

    def __init__(self, settings: Settings | None = None, **overrides: Any) -> None:
        if settings and overrides:
            raise TypeError("give either settings or single values, not both")
        self.settings = settings or load_settings(**overrides)
        self.models = Models(self.settings.models)
        self.cache = self.settings.cache or user_cache_path("aboutness", appauthor=False)
        self.dbpedia: LiveDBpedia | None = None
        self.interpreter = self._load_interpreter()
        self.reload_domains()
        self.interpreter.preview("open the door", Dialog().state)  # or the first text pays for lazy loading
        self.dialogs = Dialogs(self.settings.limits)
        self.workers = Workers()
        self.dropped_partials = 0
        self._subscribers: tuple[Subscriber, ...] = ()
        self._recogniser: Recogniser | None = None
        self._loading = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the threads."""
        if self._recogniser:
            self._recogniser.close()
        self.workers.close()
        if self.dbpedia:
            self.dbpedia.close()

    def label(self, text: str, dialog: Dialog | None = None) -> Utterance:
        """Label one utterance, on its own or as the next turn of a dialog. Any thread may call it."""
        self.check_text(text)
        dialog = dialog or Dialog()
        events = self.interpret(text, dialog, time.perf_counter())
        for event in events:
            self.publish(event, dialog.user)
        return events[0]

    def listen(
        self,
        audio: "Audio",
        dialog: Dialog | None = None,
        *,
        source: str | None = None,
        progress: "Progress | None" = None,
        partials: bool = False,
        **options: Any,
    ) -> AsyncGenerator[Partial | Utterance, None]:
        """The utterances in an audio file, or in chunks of 16-bit mono PCM, as they are heard.

        The options are `rate`, `endpoint`, `words` and `alternatives`, as on `/v1/stream`.
        """
        from middleware.listening import listen

        if source is None and isinstance(audio, str | os.PathLike):
            source = os.fsencode(audio).decode(errors="replace")
        turns = Turns(self, dialog or Dialog(), AudioOptions(partials=partials, **options), source=source)
        return listen(turns, audio, progress)

    @property
    def domains(self) -> tuple[str, ...]:
        """The names of the domains."""
        selector = self.interpreter.selector
        return tuple(selector.names) if selector else ()

    def reload_domains(self) -> None:
        """Read the domain folders again. If that fails, the domains stay as they were."""
        if self.settings.domains:
            from topics.selection import Selector

            self.interpreter.selector = Selector(self.settings.domains, self.interpreter.labeller, self.cache)

    def pin(self, dialog: Dialog, domain: str | None) -> None:
        """Hold a dialog to one domain, or release it with None."""
        if domain is not None:
            self.check_domains([domain])
        with dialog.lock:
            dialog.state.domains = dialog.state.domains.pin(domain)

    def expect(self, dialog: Dialog, terms: Iterable[str]) -> None:
        """Tell the recogniser which words are likely in a dialog, the most important first."""
        dialog.terms = self.check_terms(terms)

    def selected(self, dialog: Dialog) -> tuple[str, ...]:
        """The domains that a dialog is in now."""
        state = dialog.state.domains
        return tuple(name for name in self.domains if name == state.pinned or name in state.current)

    def ontology(self, of: Dialog | Utterance | Iterable[str]) -> "Graph":
        """The union of the ontologies that a dialog or an utterance selected, or of those named."""
        from rdflib import Graph

        if isinstance(of, Dialog):
            of = self.selected(of)
        elif isinstance(of, Utterance):
            of = [candidate.name for candidate in of.domains if candidate.selected]
        names = self.check_domains([of] if isinstance(of, str) else of)
        selector = self.interpreter.selector
        return selector.ontology(names) if selector else Graph()

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Call `subscriber(event, user)` for the events of every dialog, until the result is called.

        It runs on the event loop (for `label`, in the caller's thread), so it must not block.
        """
        self._subscribers += (subscriber,)

        def unsubscribe() -> None:
            self._subscribers = tuple(other for other in self._subscribers if other is not subscriber)

        return unsubscribe

    def publish(self, event: DialogEvent, user: str) -> None:
        """Give an event to the subscribers. A `Reply` also goes to the clients of its dialog."""
        for subscriber in self._subscribers:
            try:
                subscriber(event, user)
            except Exception:
                log.exception("a subscriber failed")
        if isinstance(event, Reply) and (dialog := self.dialogs.find(user, event.dialog)):
            for listener in dialog.listeners:
                listener(event)

    @property
    def recogniser(self) -> "Recogniser":
        """The speech engine. The first use loads it, which blocks."""
        with self._loading:
            if self._recogniser is None:
                from middleware.speech import Recogniser

                self._recogniser = Recogniser(self.settings.speech, self.models)
            return self._recogniser

    async def load_recogniser(self) -> "Recogniser":
        return self._recogniser or await asyncio.to_thread(lambda: self.recogniser)

    def interpret(
        self, text: str, dialog: Dialog, since: float, recognition_ms: float | None = None, **heard: Any
    ) -> Outcome:
        """Advance a dialog by one utterance, and publish nothing. `heard` holds what audio adds."""
        with dialog.lock:
            result = self.interpreter.interpret(text, dialog.state)
            number = dialog.number = dialog.number + 1
        if self.dbpedia:
            self.dbpedia.hear(result.meaning)
        utterance = Utterance(
            dialog=dialog.id,
            number=number,
            text=text,
            senses=result.meaning.senses,
            repairs=result.meaning.repairs,
            topics=result.meaning.topics,
            vocabulary=result.vocabulary,
            domain=result.selection.domain,
            domains=result.selection.candidates,
            timing=Timing(
                recognition_ms=recognition_ms, labelling_ms=round((time.perf_counter() - since) * 1000, 2)
            ),
            **{"start": None, "end": None} | heard,
        )
        if change := result.change:
            return utterance, TopicChanged(
                dialog=dialog.id, number=number, previous=change.previous, topic=change.topic
            )
        return (utterance,)

    def check_text(self, text: str) -> None:
        if len(text) > (limit := self.settings.limits.text_characters):
            raise Refused(
                "text_too_long",
                f"a text may have at most {limit:,} characters; split it, or raise limits.text_characters",
            )
        try:
            text.encode()
        except UnicodeEncodeError:
            raise Refused("bad_message", "the text is not valid UTF-8") from None

    def check_terms(self, terms: Iterable[str]) -> tuple[str, ...]:
        limits, terms = self.settings.limits, (terms,) if isinstance(terms, str) else tuple(terms)
        if len(terms) > limits.bias_terms:
            raise Refused(
                "too_many_terms", f"at most {limits.bias_terms:,} terms are taken (limits.bias_terms)"
            )
        if any(len(term) > limits.term_characters for term in terms):
            raise Refused(
                "text_too_long",
                f"a term may have at most {limits.term_characters:,} characters (limits.term_characters)",
            )
        return tuple(filter(None, map(str.strip, terms)))

    def check_domains(self, names: Iterable[str]) -> tuple[str, ...]:
        names, known = tuple(names), self.domains
        for name in names:
            if name not in known:
                raise Refused("unknown_domain", f"there is no domain {name[:100]!r}{suggestion(name, known)}")
        return names

    def _load_interpreter(self) -> "Interpreter":
        from kb_cache.encoder import Encoder
        from kb_cache.pack import Pack
        from middleware.blas import SerialInterpreter
        from topics.labeller import Labeller

        encoder = Encoder(self.models.encoder())
        if self.settings.sparql:
            from middleware.dbpedia import LiveDBpedia

            self.dbpedia = LiveDBpedia(self.settings, encoder, self.cache)
        pack = self.dbpedia.pack if self.dbpedia else Pack(self.settings.pack)
        labeller = Labeller(pack, encoder, self.settings.strategy)
        return SerialInterpreter(labeller, vocabulary_size=self.settings.vocabulary_size)
