"""The command line. A command imports what it needs when it runs, so that --help is quick."""

import logging
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from middleware.cli.console import WarningLines, print_error

COMMANDS = (
    "demo",
    "listen",
    "label",
    "expand",
    "serve",
    "eval",
    "fetch",
    "doctor",
    "devices",
    "pack",
    "cache",
    "schema",
)

app = typer.Typer(
    name="aboutness",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"aboutness {version('aboutness')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tells a robot or voice assistant what its user is talking about."""


for _name in COMMANDS:
    if find_spec(f"{__name__}.{_name}"):
        _command = import_module(f"{__name__}.{_name}").command
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_name)
        else:
            app.command(_name)(_command)


def _expected_errors() -> tuple[type[Exception], ...]:
    """Those that tell the user what to do. Any other is a fault of ours, and keeps its traceback."""
    from asr.errors import SpeechError
    from kb_cache.errors import KnowledgeError
    from middleware.errors import MiddlewareError
    from topics.domains import DomainError

    return DomainError, KnowledgeError, MiddlewareError, OSError, SpeechError


def main() -> None:
    # Our matrices are small. On a busy machine, BLAS threads that wait for each other triple a text's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # not every terminal has every letter
    logging.basicConfig(level=logging.WARNING, handlers=[WarningLines()])
    try:
        app()
    except Exception as error:
        if not isinstance(error, _expected_errors()):
            raise
        print_error(error)
        sys.exit(1)
