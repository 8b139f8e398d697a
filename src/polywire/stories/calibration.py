"""Putting another encoder's cosines on LaBSE's scale, which the same-story score expects."""

import json
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import numpy as np

from polywire.inference.centring import centre, is_labse
from polywire.inference.encoder import Encoder
from polywire.records import Floats
from polywire.stories.saved_score import saved_score
from polywire.text.language import detect_language

# What `landmarks` gives for LaBSE.
_LABSE_LOOKALIKE, _LABSE_MATCH = 0.18, 0.67
# An encoder that cannot tell the two apart is not stretched until it seems to.
_STRETCH = (0.5, 1.5)


@dataclass(frozen=True)
class Calibration:
    scale: float = 1.0
    shift: float = 0.0

    def apply(self, cosines: Floats) -> Floats:
        return np.asarray(self.scale * cosines + self.shift, dtype=np.float32)


@lru_cache(maxsize=4)
def calibrate(encoder: Encoder) -> Calibration:
    """The one that was saved for this very fingerprint, or else a new one."""
    saved = saved_score(encoder)
    if saved and saved.fingerprint == encoder.fingerprint:
        return Calibration(saved.scale, saved.shift)
    return measure_calibration(encoder)


def measure_calibration(encoder: Encoder) -> Calibration:
    """Needs no labels from the user: the bundled sample's events are known."""
    if is_labse(encoder):
        return Calibration()
    lookalike, match = landmarks(encoder)
    stretch = (_LABSE_MATCH - _LABSE_LOOKALIKE) / max(match - lookalike, 1e-3)
    scale = float(np.clip(stretch, *_STRETCH))
    return Calibration(scale, _LABSE_LOOKALIKE - scale * lookalike)


def landmarks(encoder: Encoder) -> tuple[float, float]:
    """The cosine that few different events exceed, and the usual one within an event."""
    sample = sample_rows()
    texts = [f"{row['title']}\n{row['text']}" for row in sample]
    vectors = centre(encoder.encode(texts), [detect_language(text) for text in texts], encoder)
    first, second = np.triu_indices(len(sample), 1)
    cosines = (vectors @ vectors.T)[first, second]
    events = np.array([row["event"] for row in sample])
    same = events[first] == events[second]
    return float(np.quantile(cosines[~same], 0.98)), float(np.median(cosines[same]))


def sample_rows() -> list[dict[str, str]]:
    """The bundled sample. Each row names its `event`."""
    lines = files("polywire").joinpath("sample/news.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]
