"""aboutness label"""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from middleware.cli import options
from middleware.cli.console import print_error, print_event


def command(
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]...", help="Utterances. With none, each line of standard input is one."
        ),
    ] = None,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="How topics are ranked: default, top-connectivity or max-coverage."
        ),
    ] = None,
    dialog: options.Dialog = False,
    domains: options.Domains = None,
    as_json: options.Json = False,
    pack: options.Pack = None,
    models: options.Models = None,
    config: options.Config = None,
) -> None:
    """Say what typed utterances are about.

    With --dialog, a blank line starts a new dialog.
    """
    from middleware.dialogs import Dialog
    from middleware.errors import Refused
    from middleware.pipeline import Pipeline

    failed = False
    with Pipeline(config=config, strategy=strategy, domains=domains, pack=pack, models=models) as pipeline:
        current, dialogs = None, 0
        for place, text in enumerate(texts or _lines(pipeline.settings.limits.text_characters), 1):
            if not dialog or not text.strip():
                current = None
            if not text.strip():
                continue
            if current is None:
                current = Dialog(str(dialogs := dialogs + 1))
            try:
                print_event(pipeline.label(text, current), as_json)
            except Refused as error:
                print_error(f"{'text' if texts else 'line'} {place}: {error}")
                failed = True
    raise typer.Exit(failed)


def _lines(limit: int) -> Iterator[str]:
    """The lines of standard input. Of one that is over the limit, only enough is kept to show that."""
    from middleware.errors import MiddlewareError

    sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)  # type: ignore[union-attr]
    if sys.stdin.isatty():
        print("Type an utterance on each line. Ctrl-C ends.", file=sys.stderr)
    while line := (rest := sys.stdin.readline(limit + 1)):
        if "\0" in line:
            raise MiddlewareError("standard input is not UTF-8 text; if it is UTF-16, save it as UTF-8")
        while len(rest) > limit and not rest.endswith("\n"):
            rest = sys.stdin.readline(limit + 1)
        yield line.removesuffix("\n")
