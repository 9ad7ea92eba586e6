"""Turns staged tables and text into a pack's files."""

from dataclasses import replace
from pathlib import Path

from kb_cache.build import staging
from kb_cache.build.borrowing import lending_encoder
from kb_cache.build.categories import clean_categories
from kb_cache.build.classifiers import write_classifiers
from kb_cache.build.concepts import choose_concepts
from kb_cache.build.contexts import choose_slots, write_bayes, write_vectors
from kb_cache.build.job import Job, Limits
from kb_cache.build.lexicon import stage_lexicon
from kb_cache.build.nodes import write_nodes
from kb_cache.build.progress import Progress
from kb_cache.build.scan import scan_text
from kb_cache.build.surfaces import count_senses, write_surfaces
from kb_cache.build.terms import Terms
from kb_cache.build.thinning import thin_categories
from kb_cache.build.topics import Topics
from kb_cache.dictionary import Dictionary
from kb_cache.encoder import Encoder
from kb_cache.pack import Pack
from kb_cache.storage import Folder

USUAL_SALIENCE = 0.25  # of a phrase never seen; it counts as SALIENCE_PRIOR sightings of every other
SALIENCE_PRIOR = 3


def compile_pack(
    work: Path, out: Path, encoder: Encoder, limits: Limits, progress: Progress, base: Pack | None = None
) -> dict[str, int]:
    """`work` holds what importers staged, `out` the dictionary and the tagger. Returns what the pack counts.

    A `base` pack lends its classifiers, and the vectors of what the staged tables do not define.
    """
    with staging.Staging(work, "lexicon") as everyday:
        stage_lexicon(everyday)
    with staging.connect(work / "build.duckdb", limits.memory) as database:
        job = Job(database, work, Folder(out), Dictionary(out), encoder, limits, progress)
        progress.say("Choosing concepts and categories")
        staging.load(database, work)
        choose_concepts(job)
        thin_categories(job)
        if base:
            job = replace(job, encoder=lending_encoder(job, base))
        categories = clean_categories(job)
        nodes = write_nodes(job, categories)
        progress.say("Counting senses")
        count_senses(job)
        choose_slots(job, nodes)
        terms = Terms(job)
        seen, linked = scan_text(job, terms.phrases, terms.is_term)
        salience = (linked + USUAL_SALIENCE * SALIENCE_PRIOR) / (seen + SALIENCE_PRIOR)
        numbers = ((surface, terms.phrases.number(surface)) for surface in terms.surfaces)
        write_surfaces(
            job, {name: salience[number] for name, number in numbers if number is not None}, USUAL_SALIENCE
        )
        vectors = write_vectors(job)
        write_bayes(job)
        spoken = terms.write_graph()
        Topics(job, categories, vectors).write(spoken)
        if base:
            job.out.write_array("classifiers", base.classifiers)
        else:
            write_classifiers(job)
    return {
        "concepts": nodes - len(categories.graph),
        "categories": len(categories.graph),
        "topics": len(categories.topics),
        "surfaces": len(job.out.trie("surfaces")),
        "terms": len(spoken),
    }
