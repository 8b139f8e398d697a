"""A ranker by its name, or from the folder that `polywire train recommender` wrote."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from polywire.errors import ModelError
from polywire.inference.encoder import Encoder
from polywire.inference.sessions import open_session
from polywire.recommend.network import Network, Vocabulary
from polywire.recommend.rankers import BUILT_IN_RANKERS, Blend, Ranker
from polywire.recommend.signals import SIGNALS

FORMAT = 1
MANIFEST = "ranker.json"
NEWS_GRAPH, CLICKS_GRAPH = "news.onnx", "clicks.onnx"
TUNED_ENCODER = "encoder"


@dataclass(frozen=True)
class TrainedOn:
    """The encoder whose vectors a ranker has learnt to read."""

    model: str
    pooling: str | None
    space: str
    fingerprint: str


@dataclass(frozen=True)
class NamedRanker:
    name: str
    ranker: Ranker
    trained_on: TrainedOn | None = None
    carries_encoder: bool = False

    def check(self, encoder: Encoder) -> None:
        """Refuse other weights or another pooling. Another precision or speed is the same space."""
        if self.trained_on and encoder.space != self.trained_on.space:
            raise ModelError(
                f"the ranker {self.name} was trained on the vectors of {self.trained_on.model}, "
                f"and those of {encoder.model} differ: use that encoder, or train it on this one"
            )


def load_ranker(name: str | os.PathLike[str] | None = None) -> NamedRanker:
    """A built-in name wins over a folder of that name, which `./text` still reaches."""
    name = "default" if name is None else name
    if isinstance(name, str) and name in BUILT_IN_RANKERS:
        return NamedRanker(name, BUILT_IN_RANKERS[name])
    folder = Path(name)
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113 (never raises)
        known = ", ".join(BUILT_IN_RANKERS)
        raise ModelError(
            f"the ranker {name} is neither a folder with a {MANIFEST} nor one of {known}"
        )
    try:
        return _read(folder)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {error!r}") from error


def write_manifest(
    folder: Path, architecture: str, trained_on: TrainedOn, learnt: Vocabulary | Mapping[str, float]
) -> None:
    """`learnt` is a network's vocabulary, or a blend's weights."""
    manifest = {"format": FORMAT, "architecture": architecture, "encoder": asdict(trained_on)}
    manifest |= (
        {"vocabulary": asdict(learnt)} if isinstance(learnt, Vocabulary) else {"weights": learnt}
    )
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def _read(folder: Path) -> NamedRanker:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT or not manifest.get("weights", {}).keys() <= SIGNALS.keys():
        raise ModelError(f"the ranker {folder} was written by a newer polywire: upgrade polywire")
    encoder = manifest["encoder"]
    if carries_encoder := encoder["model"] == TUNED_ENCODER:
        encoder["model"] = str(folder / TUNED_ENCODER)
    ranker: Ranker
    if "weights" in manifest:
        ranker = Blend({name: float(weight) for name, weight in manifest["weights"].items()})
    else:
        sessions = open_session(folder / NEWS_GRAPH), open_session(folder / CLICKS_GRAPH)
        ranker = Network(*sessions, Vocabulary(**manifest["vocabulary"]))
    return NamedRanker(str(folder), ranker, TrainedOn(**encoder), carries_encoder)
