"""The file in which a model folder keeps its calibration and its refitted same-story score."""

import json
import math
import os
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from polywire.errors import ModelError
from polywire.inference.centring import is_labse
from polywire.inference.encoder import Encoder
from polywire.progress import log
from polywire.stories.encoding import story_encoder, story_options
from polywire.stories.refitting import EVIDENCE, KINDS, Refit

# In a folder of its own, since a change among the model's files has the engine build it again.
SCORE_FILE = Path("stories", "score.json")


@dataclass(frozen=True, kw_only=True)
class SavedScore:
    fingerprint: str
    """Of the encoder that `scale` and `shift` were measured on."""
    space: str
    """Of that encoder's weights. `refit` reads calibrated cosines, so it holds in all its modes."""
    scale: float
    shift: float
    refit: Refit = field(default_factory=Refit)
    encoder: str | None = None
    """For a folder that holds a score alone: the name or folder of its encoder."""

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def read(cls, path: Path) -> "SavedScore":
        try:
            saved = json.loads(path.read_bytes())
            score = cls(**saved | {"refit": Refit(**saved["refit"])})
            score._check()
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is damaged ({error}): delete it, or train again") from error
        return score

    def _check(self) -> None:
        numbers = [self.scale, self.shift, self.refit.caution]
        for kind, weights in (*self.refit.linking.items(), *self.refit.named_pairs.items()):
            if kind not in KINDS:
                raise KeyError(kind)
            numbers += [weights[name] for name in EVIDENCE]
        if not all(map(math.isfinite, numbers)):
            raise ValueError("a number is not finite")
        os.fspath(self.encoder or "")


class _RescoredEncoder(Encoder):
    """The encoder that a folder with a score alone names."""

    def __init__(self, folder: str | os.PathLike[str], **options: Any) -> None:
        self.score_file = Path(folder).resolve() / SCORE_FILE
        weights = SavedScore.read(self.score_file).encoder
        super().__init__(weights, **story_options(weights, **options))


def open_encoder(model: str | os.PathLike[str] | None = None, **options: Any) -> Encoder:
    """`story_encoder`, which also takes a folder from `polywire train stories --score-only`."""
    if model and (path := Path(model) / SCORE_FILE).is_file() and SavedScore.read(path).encoder:
        return _RescoredEncoder(model, **options)
    return story_encoder(model, **options)


@lru_cache(maxsize=4)
def saved_score(encoder: Encoder) -> SavedScore | None:
    """What was saved with this encoder, unless it was fitted to other weights."""
    path = vars(encoder).get("score_file") or _score_file(encoder)
    if path is None or not path.is_file():
        return None
    score = SavedScore.read(path)
    if score.space != encoder.space:
        log.warning("%s was fitted to other weights or pooling, so it is not used", path)
        return None
    return score


def refit_of(encoder: Encoder) -> Refit:
    score = saved_score(encoder)
    return score.refit if score else Refit()


def _score_file(encoder: Encoder) -> Path | None:
    if Path(encoder.model).is_dir():
        return Path(encoder.model) / SCORE_FILE
    if is_labse(encoder):
        return None
    from huggingface_hub import try_to_load_from_cache  # Slow to import.

    downloaded = try_to_load_from_cache(encoder.model, SCORE_FILE.as_posix())
    return Path(downloaded) if isinstance(downloaded, str) else None
