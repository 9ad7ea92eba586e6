"""aboutness pack"""

import json
from pathlib import Path
from typing import Annotated

import typer

from middleware.cli import options
from middleware.cli.console import console, print_json

command = typer.Typer(help="Build a knowledge pack.", no_args_is_help=True)


@command.command()
def build(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the pack goes. A pack there is replaced.")],
    sources: Annotated[Path, typer.Option(metavar="DIR", help="The open sources of the default pack.")],
    as_json: options.Json = False,
    models: options.Models = None,
) -> None:
    """Build a knowledge pack."""
    from kb_cache.build.builder import build_pack
    from kb_cache.build.progress import Progress
    from kb_cache.encoder import Encoder
    from middleware.models import Models

    counts = build_pack(out, Encoder(Models(models).encoder()), Progress(), sources=sources)
    if as_json:
        print_json(json.dumps({"pack": str(out), **counts}))
    else:
        console().print(f"{out}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
