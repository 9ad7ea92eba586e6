"""Builds a pack from what the user has, so that it appears whole or not at all."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from kb_cache.atomic import atomic_folder
from kb_cache.build.compiler import compile_pack
from kb_cache.build.job import Limits
from kb_cache.build.progress import Progress
from kb_cache.build.sources.files import Sources
from kb_cache.build.sources.grammar import train_tagger, write_dictionary
from kb_cache.build.sources.importer import stage_sources
from kb_cache.build.staging import Staging
from kb_cache.dictionary import Dictionary
from kb_cache.encoder import REPOSITORY, Encoder
from kb_cache.errors import KnowledgeError
from kb_cache.storage import MANIFEST, Folder

CREDITS = Path(__file__).with_name("CREDITS.md")


def build_pack(out: Path, encoder: Encoder, progress: Progress, *, sources: Path) -> dict[str, int]:
    """Returns what the new pack counts."""
    if out.exists() and not (out.is_dir() and ((out / MANIFEST).exists() or not any(out.iterdir()))):
        raise KnowledgeError(f"{out} exists and is not a pack, so it is not replaced; choose another --out")
    files = Sources(sources)
    with atomic_folder(out) as draft:
        with TemporaryDirectory(dir=draft) as scratch:
            work = Path(scratch)
            write_dictionary(files, draft)
            with Staging(work, "sources") as staging:
                stage_sources(files, staging, Dictionary(draft), encoder, progress)
            train_tagger(files, draft, progress)
            counts = compile_pack(work, draft, encoder, Limits(), progress)
        shutil.copy(CREDITS, draft)
        Folder(draft).write_manifest(encoder=REPOSITORY, counts=counts)
    return counts
