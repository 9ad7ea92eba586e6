"""Each topic's vector and words, and how firmly each concept belongs to it."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kb_cache.build import lexicon
from kb_cache.build.categories import Categories
from kb_cache.build.embedding import embed
from kb_cache.build.job import Job
from kb_cache.encoder import Vectors, unit
from kb_cache.names import CATEGORY
from kb_cache.pack import TopicKind

DIRECT = 0.8  # a source's category, where the lexicon's most typical member is 1
STEP = 0.7  # what is left of a membership one category further up
DEPTH = 3
INFERRED = 0.6  # the most that likeness alone can give
WEAKEST = 0.15
KEPT, KEPT_OF_NAMES = 12, 3
WORDS = 30
BLOCK = 4_000


class Topics:
    def __init__(self, job: Job, categories: Categories, vectors: NDArray[np.float16]) -> None:
        self._job, self._labels, self._vectors = job, categories.topics, vectors
        self._nodes = job.out.trie("nodes")
        self._topic_nodes = np.array([self._nodes[CATEGORY + label] for label in self._labels], np.uint32)
        self._slots = np.full(len(self._nodes), -1)
        node, slot = job.columns("SELECT node, slot FROM slots")
        self._slots[node] = slot
        spelling = dict(job.rows("SELECT * FROM spellings WHERE list_contains(?, written)", _listed_labels()))
        numbers = {label: number for number, label in enumerate(self._labels)}
        self._subjects = [(numbers[spelling[subject.label]], subject) for subject in lexicon.subjects()]
        self._edges = self._read_edges(categories)

    def write(self, spoken: dict[str, float]) -> None:
        out, kinds = self._job.out, np.zeros(len(self._labels), np.uint8)
        for topic, subject in self._subjects:
            kinds[topic] = max(kinds[topic], subject.kind)
        listed = self._listed()
        centres = self._centres(listed)
        memberships, inferred = self._memberships(listed, centres, kinds != TopicKind.CATEGORY)
        out.write_array("topics.nodes", self._topic_nodes)
        out.write_array("topics.kinds", kinds)
        out.write_array(
            "topics.vectors", np.rint(centres * 127 / np.abs(centres).max(1)[:, None]).astype(np.int8)
        )
        found = memberships.tocoo()
        out.write_table(
            "nodes.topics",
            len(self._nodes),
            found.row,
            topics=found.col.astype(np.uint16),
            weights=_byte(found.data),
        )
        # Inferred categories join the graph where the sources gave none.
        orphans = sparse.diags_array((np.diff(self._edges.indptr) == 0).astype(np.float32))
        edges = (self._edges + orphans @ inferred @ self._labelled().T).tocoo()
        out.write_table("nodes.parents", len(self._nodes), edges.row, nodes=edges.col.astype(np.uint32))
        self._write_words(memberships, centres, spoken)

    def _read_edges(self, categories: Categories) -> sparse.csr_array:
        below, above, strength = self._job.columns(
            """SELECT article.node, parent.node AS above, strength FROM memberships
               JOIN nodes article ON title = article.name JOIN nodes parent ON ? || category = parent.name""",
            CATEGORY,
        )
        broader = np.array(
            [
                (self._nodes[CATEGORY + category], self._nodes[CATEGORY + parent], weight * STEP)
                for category, parent, weight in categories.graph.edges.data("strength")
            ]
        ).reshape(-1, 3)
        ends = (
            np.concatenate([side, broader[:, column].astype(np.int32)])
            for column, side in enumerate((below, above))
        )
        weights = np.concatenate([strength * DIRECT, broader[:, 2]]).astype(np.float32)
        return sparse.csr_array((weights, tuple(ends)), (len(self._nodes),) * 2)

    def _matrix(self, entries: dict[tuple[int, int], float]) -> sparse.csr_array:
        """A matrix from nodes to topics."""
        places = np.array(list(entries), np.int32).reshape(-1, 2).T
        shape = (len(self._nodes), len(self._labels))
        return sparse.csr_array((np.array(list(entries.values()), np.float32), tuple(places)), shape)

    def _labelled(self) -> sparse.csr_array:
        return self._matrix({(node, topic): 1 for topic, node in enumerate(self._topic_nodes.tolist())})

    def _listed(self) -> sparse.csr_array:
        """The lexicon's own memberships, which need no vetting."""
        titles = sorted(
            {member.title for _, subject in self._subjects for member in subject.members if member.title}
        )
        self._job.table("listed", {"name": "VARCHAR"}, zip(titles))
        nodes = dict(
            self._job.rows(
                "SELECT targets.name, node FROM listed JOIN targets USING (name) JOIN nodes ON title = nodes.name"
            )
        )
        members = sorted(
            (member.weight, nodes[member.title], topic)
            for topic, subject in self._subjects
            for member in subject.members
            if member.title in nodes
        )
        return self._matrix({(node, topic): weight for weight, node, topic in members})

    def _centres(self, listed: sparse.csr_array) -> Vectors:
        """The mean of three views: a topic's name, its members, and what people say of it."""
        job = self._job
        members = (self._edges @ self._labelled() + 10 * listed).tocoo()
        known = self._slots[members.row] >= 0
        places = (members.col[known], self._slots[members.row[known]])
        by_slot = sparse.csc_array((members.data[known], places), (len(self._labels), len(self._vectors)))
        of_members = sum(
            by_slot[:, first : first + BLOCK] @ self._vectors[first : first + BLOCK].astype(np.float32)
            for first in range(0, len(self._vectors), BLOCK)
        )
        said = [(topic, text) for topic, subject in self._subjects for text in subject.utterances]
        said += [
            (topic, ", ".join(member.names[0] for member in subject.members[first : first + 6]))
            for topic, subject in self._subjects
            for first in range(0, len(subject.members), 6)
        ]
        of_speech = np.zeros_like(of_members)
        texts = [text for _, text in said]
        np.add.at(
            of_speech,
            [topic for topic, _ in said],
            embed(job.encoder, texts, job.progress, "Encoding scenes"),
        )
        of_names = embed(job.encoder, self._labels, job.progress, "Encoding topics")
        return unit(0.7 * of_names + 0.8 * unit(np.asarray(of_members)) + 1.2 * unit(np.asarray(of_speech)))

    def _memberships(
        self, listed: sparse.csr_array, centres: Vectors, everyday: NDArray[np.bool_]
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Walk up the graph, then let likeness weaken stray paths and add missing ones."""
        reach = labelled = self._labelled()
        is_parent = np.bincount(self._edges.indices, minlength=len(self._nodes)) > 0
        broader = sparse.diags_array(is_parent.astype(np.float32)) @ self._edges
        for _ in range(DEPTH - 1):
            reach = labelled.maximum(_strongest(broader, reach))
        proper = self._job.out.array("nodes.proper")
        kept, inferred = [], []
        for first in self._job.progress.track(range(0, len(self._nodes), BLOCK), "Inferring topics"):
            block = slice(first, first + BLOCK)
            slots = self._slots[block]
            likeness = self._vectors[slots].astype(np.float32) @ centres.T * (slots >= 0)[:, None]
            trust = np.where(
                (slots >= 0)[:, None],
                ((likeness - 0.12) / np.where(proper[block], 0.15, 0.33)[:, None]).clip(0, 1),
                0.8,
            )
            guess = _best(((likeness - 0.25) / 0.4).clip(0, 1) * INFERRED * np.where(everyday, 1, 0.8), 3)
            weights = np.maximum(_strongest(self._edges[block], reach).toarray() * trust, guess)
            weights = np.maximum(weights, (listed[block] + labelled[block]).toarray())
            weights[weights < WEAKEST] = 0
            few, many = _best(weights, KEPT_OF_NAMES), _best(weights, KEPT)
            kept.append(
                sparse.csr_array(
                    np.maximum(np.where(proper[block, None], few, many), listed[block].toarray())
                )
            )
            inferred.append(sparse.csr_array(_best(guess, 1)))
        return sparse.vstack(kept, format="csr"), sparse.vstack(inferred, format="csr")

    def _write_words(self, memberships: sparse.csr_array, centres: Vectors, spoken: dict[str, float]) -> None:
        """A listed topic's words are the lexicon's; any other's are the usual names of its best members."""
        words: dict[int, dict[str, float]] = defaultdict(dict)
        for topic, subject in self._subjects:
            for member in subject.members:
                for rank, name in enumerate(member.names):
                    words[topic][name] = max(words[topic].get(name, 0), member.weight * 0.9**rank)
        unlisted = set(range(len(self._labels))) - words.keys()
        self._job.table("spoken", {"surface": "VARCHAR"}, zip(spoken))
        query = """
            SELECT node, arg_max(surface, (n, surface)) FROM senses JOIN spoken USING (surface) JOIN nodes ON title = name
            WHERE everyday > 0.4 GROUP BY node ORDER BY node
        """
        for node, name in self._job.rows(query):
            row = slice(*memberships.indptr[node : node + 2])
            for topic, weight in zip(
                memberships.indices[row].tolist(), memberships.data[row].tolist(), strict=True
            ):
                if topic in unlisted and weight > 0.35 and self._slots[node] >= 0:
                    likeness = float(centres[topic] @ self._vectors[self._slots[node]].astype(np.float32))
                    words[topic][name] = weight * min(likeness + 0.3, 1) * (0.5 + 0.5 * spoken[name])
        rows = [
            (topic, name, found[name])
            for topic, found in words.items()
            for name in sorted(found, key=found.__getitem__, reverse=True)[
                : WORDS if topic in unlisted else None
            ]
        ]
        trie = self._job.out.write_trie("words", (name for _, name, _ in rows))
        self._job.out.write_table(
            "topics.words",
            len(self._labels),
            np.array([topic for topic, _, _ in rows]),
            words=np.array([trie[name] for _, name, _ in rows], np.uint32),
            weights=_byte(np.array([weight for _, _, weight in rows])),
        )


def _listed_labels() -> list[str]:
    return [subject.label for subject in lexicon.subjects()]


def _strongest(edges: sparse.csr_array, reach: sparse.csr_array) -> sparse.csr_array:
    """Like `edges @ reach`, but near the strongest path rather than the sum of all: a norm of high order."""
    return (edges.power(8) @ reach.power(8)).power(1 / 8)


def _best(weights: NDArray[np.floating], count: int) -> NDArray[np.float32]:
    """Zero all but the largest few of each row."""
    count = min(count, weights.shape[1])
    columns = np.argpartition(-weights, count - 1, axis=1)[:, :count]
    best = np.zeros(weights.shape, np.float32)
    np.put_along_axis(best, columns, np.take_along_axis(weights, columns, axis=1), axis=1)
    return best


def _byte(weights: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.rint(weights.clip(0, 1) * 255).astype(np.uint8)
