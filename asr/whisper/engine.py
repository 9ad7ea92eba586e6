"""Whisper on a short window, redone on the full one when unsure."""

from pathlib import Path
from threading import Event

import ctranslate2
import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from asr.audio import RATE, Samples
from asr.engine import Bias, Request, Transcript


class WhisperEngine:
    incremental = False

    def __init__(self, folder: Path, device: str, lanes: int, threads: int) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", inter_threads=lanes, intra_threads=1
        )
        self._tokens = Tokenizer(
            tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")),
            self._model.is_multilingual,
            "transcribe",
            "en",
        )
        self._features = FeatureExtractor(self._model.n_mels)

    def hear(self, request: Request) -> "WhisperEngine":
        return self

    def peek(self, samples: Samples, bias: Bias | None, abandoned: Event) -> str:
        return self._decode(samples, max(6 * RATE, len(samples) + 2 * RATE)).text

    def finish(self, samples: Samples, bias: Bias | None, abandoned: Event, doubtful: bool) -> Transcript:
        short = self._decode(samples, max(6 * RATE, len(samples) + 2 * RATE))
        return short if short.confidence > 0.45 else self._decode(samples, 30 * RATE)

    def _decode(self, samples: Samples, window: int) -> Transcript:
        features = self._features(np.pad(samples, (0, window - len(samples))), padding=0)
        limit = 10 + 7 * len(samples) // RATE
        result = self._model.generate(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None, :, :3000])),
            [[*self._tokens.sot_sequence, self._tokens.no_timestamps]],
            beam_size=1,
            max_length=2 * limit,
            return_scores=True,
        )[0]
        ids = result.sequences_ids[0]
        return Transcript(
            self._tokens.decode(ids).strip(), float(np.exp(result.scores[0])) * (len(ids) < limit)
        )
