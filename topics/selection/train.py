"""Trains the selector's model on the bank, in a few minutes on one core. Only this script needs PyTorch.

Usage: python -m topics.selection.train ENCODER_FOLDER
"""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb_cache.encoder import WIDTH, Encoder, Reading, Vectors, unit
from kb_cache.pack import Pack
from topics.selection.bank import Bank, Skill, read_bank
from topics.selection.model import FILE, FORMAT, cues, pool, span_rows

NETWORKS = {"attention": (64, 1), "piece": (256, WIDTH), "whole": (512, WIDTH)}  # hidden and output widths
DIMENSIONS = 256
STEPS, BATCH, RATE, DROPOUT = 700, 256, 2e-3, 0.15
SOFTNESS = 0.07
FAITHFULNESS = 0.7  # to the encoder, which knows the subjects that the bank lacks

Readings = Mapping[str, Reading]
Arrays = dict[str, NDArray[Any]]


def train(bank: Bank, encoder: Encoder, pack: Pack, path: Path = FILE) -> None:
    names = [name for skill in bank.skills for name in skill.names]
    utterances = [utterance for skill in bank.skills for utterance in skill.utterances]
    texts = sorted({*names, *utterances, *bank.openings, *bank.follow_ups})
    readings = {texts[row]: reading for row, reading in encoder.read_all(texts)}
    weights = _fit_pooling(bank.skills, readings)

    def embed(texts: Sequence[str]) -> Vectors:
        return unit(np.add(*pool(weights, *_batch(texts, readings))))

    said, named = ([embed(getattr(skill, part)) for skill in bank.skills] for part in ("utterances", "names"))
    # The pack's topics keep room in the projection for subjects that no assistant's skill has.
    everything = np.concatenate([*said, *named, pack.topic_vectors, pack.topic_vectors])
    projection = np.linalg.eigh(everything.T @ everything)[1][:, ::-1][:, :DIMENSIONS]
    name_vectors = np.concatenate(named) @ projection
    arrays: Arrays = {
        **weights,
        "projection": projection,
        "skills": unit(np.stack([vectors.mean(axis=0) for vectors in said]) @ projection),
        "names": np.round(127 * name_vectors / abs(name_vectors).max(axis=1, keepdims=True)).astype(np.int8),
        "name_starts": np.cumsum([0, *map(len, named[:-1])]),
        "format": np.array(FORMAT),
        **_rarity(bank.skills, pack),
        **_fit_follow_ups(bank, readings),
    }
    small: Any = {name: a.astype(np.float16) if a.dtype.kind == "f" else a for name, a in arrays.items()}
    np.savez(path, **small)


def _batch(texts: Sequence[str], readings: Readings) -> tuple[Vectors, Vectors]:
    pieces = [readings[text].pieces for text in texts]
    return np.concatenate(pieces), span_rows([len(some) for some in pieces])


def _fit_pooling(skills: Sequence[Skill], readings: Readings) -> Arrays:
    """Draws each utterance toward the names of its skill and away from other skills' names."""
    import torch

    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    weights = {}
    for name, (hidden, out) in NETWORKS.items():
        weights[f"{name}_in"] = (torch.randn(WIDTH, hidden) * 0.03).requires_grad_()
        weights[f"{name}_bias"] = torch.zeros(hidden, requires_grad=True)
        weights[f"{name}_out"] = torch.zeros(hidden, out, requires_grad=True)
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=STEPS, pct_start=0.1)
    dropout = torch.nn.Dropout(DROPOUT)

    def embed(texts: Sequence[str]) -> tuple[Any, Any]:
        pieces, spans = map(torch.from_numpy, _batch(texts, readings))
        plain, learnt = pool(weights, pieces, spans.to_sparse(), dropout)
        return learnt, 1 - (plain * learnt).sum(1).mean()

    for _ in range(STEPS):
        some = [skills[number] for number in chance.permutation(len(skills))[:BATCH]]
        names = list(dict.fromkeys(str(name) for skill in some for name in chance.choice(skill.names, 2)))
        said, said_drift = embed([chance.choice(skill.utterances) for skill in some])
        named, named_drift = embed(names)
        right = torch.from_numpy(np.array([[name in skill.names for name in names] for skill in some]))
        logits = said @ named.T / SOFTNESS
        misses = [-((logits.log_softmax(axis) * right).sum(axis) / right.sum(axis)).mean() for axis in (0, 1)]
        optimiser.zero_grad()
        (sum(misses) / 2 + FAITHFULNESS * (said_drift + named_drift)).backward()
        optimiser.step()
        schedule.step()
    return {name: value.detach().numpy() for name, value in weights.items()}


def _rarity(skills: Sequence[Skill], pack: Pack) -> Arrays:
    users: Counter[str] = Counter()
    for skill in skills:
        users.update({pack.dictionary.entry(word).base for word in " ".join(skill.utterances).split()})
    words = sorted(users)
    rarity = np.log((len(skills) + 5) / np.array([users[word] + 5 for word in words]))
    return {"words": _joined(words), "rarity": rarity / np.log((len(skills) + 5) / 5)}


def _fit_follow_ups(bank: Bank, readings: Readings) -> Arrays:
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    requests = [utterance for skill in bank.skills for utterance in skill.utterances]
    texts = [*bank.follow_ups, *bank.openings, *requests]
    counter = CountVectorizer(analyzer=lambda text: cues(text.split()), min_df=3)
    scale = 4  # the vector's entries are small beside the cues' ones
    features = hstack(
        [counter.fit_transform(texts), scale * np.stack([readings[text].vector for text in texts])]
    )
    follows = np.arange(len(texts)) < len(bank.follow_ups)
    fitted = LogisticRegression(C=0.3, class_weight="balanced", max_iter=1000).fit(features, follows)
    return {
        "cues": _joined(counter.get_feature_names_out()),
        "cue_weights": fitted.coef_[0, :-WIDTH],
        "follow_up": np.append(scale * fitted.coef_[0, -WIDTH:], fitted.intercept_),
    }


def _joined(keys: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(keys).encode(), np.uint8)


if __name__ == "__main__":
    train(read_bank(), Encoder(Path(sys.argv[1])), Pack())
