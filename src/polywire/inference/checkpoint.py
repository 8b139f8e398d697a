"""Finding a checkpoint's files, and reading its weights under one set of names."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that some checkpoints are saved in)
import numpy as np
from safetensors import safe_open

from polywire.errors import ModelError
from polywire.records import Floats

# RoBERTa's family numbers positions from the padding id plus one; BERT from zero.
_COUNTS_FROM_PADDING = {"bert": False, "xlm-roberta": True, "roberta": True, "camembert": True}
_TASK_PREFIXES = ("bert.", "roberta.")
_WORDS = "embeddings.word_embeddings.weight"
_HEADS = ("pooler.", "classifier.")
_TABLE_ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Affine:
    """`x @ weight + bias` for a linear layer, or `x * weight + bias` for a layer norm."""

    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Layer:
    query: Affine
    key: Affine
    value: Affine
    attention_output: Affine
    attention_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


class Checkpoint:
    """A folder in the Hugging Face layout, with safetensors weights."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = read_architecture(folder)
        self._files: dict[str, tuple[Path, str]] = {}
        for path in weight_files(folder):
            for name in _mapped(path).keys():  # noqa: SIM118 (not a dict)
                self._files[_plain_name(name)] = (path, name)

    def tensor(self, name: str) -> Floats:
        return np.asarray(self._open(name)[:], dtype=np.float32)

    def linear(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))

    def norm(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def layer(self, number: int) -> Layer:
        name = f"encoder.layer.{number}"
        return Layer(
            query=self.linear(f"{name}.attention.self.query"),
            key=self.linear(f"{name}.attention.self.key"),
            value=self.linear(f"{name}.attention.self.value"),
            attention_output=self.linear(f"{name}.attention.output.dense"),
            attention_norm=self.norm(f"{name}.attention.output.LayerNorm"),
            expand=self.linear(f"{name}.intermediate.dense"),
            contract=self.linear(f"{name}.output.dense"),
            output_norm=self.norm(f"{name}.output.LayerNorm"),
        )

    def positions(self) -> Floats:
        """The position embeddings, starting at the first token's."""
        from_padding = _COUNTS_FROM_PADDING[self.config["model_type"]]
        first = self.config.get("pad_token_id", 1) + 1 if from_padding else 0
        return self.tensor("embeddings.position_embeddings.weight")[first:]

    def heads(self) -> dict[str, Floats]:
        """The pooler and a sequence classifier's layers, where the checkpoint has them."""
        return {name: self.tensor(name) for name in self._files if name.startswith(_HEADS)}

    def word_shape(self) -> tuple[int, ...]:
        return tuple(self._open(_WORDS).get_shape())

    def word_rows(self, ids: Sequence[int]) -> Floats:
        table = self._open(_WORDS)
        return np.vstack([table[row : row + 1] for row in ids]).astype(np.float32)

    def word_table(self) -> Iterator[Floats]:
        """The word embeddings, in slices: LaBSE's take 1.5 GB whole."""
        rows = self.word_shape()[0]
        for start in range(0, rows, _TABLE_ROWS_AT_ONCE):
            end = min(start + _TABLE_ROWS_AT_ONCE, rows)
            yield np.asarray(self._open(_WORDS)[start:end], dtype=np.float32)

    def digest(self) -> str:
        """Identifies the weights, wherever the folder is kept."""
        digest = hashlib.sha256()
        dense = sorted(self.folder.glob("*_Dense/model.safetensors"))
        for path in [*weight_files(self.folder), *dense]:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def _open(self, name: str) -> Any:
        # The file is mapped anew each time, so that pages already read leave this process's memory.
        if name not in self._files:
            raise ModelError(f"it has no tensor named {name}")
        path, stored_name = self._files[name]
        return _mapped(path).get_slice(stored_name)


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model.safetensors")) or sorted(folder.glob("model-*.safetensors"))


def read_settings(path: Path) -> Any:
    """A checkpoint's JSON file; one that is absent declares nothing."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def read_architecture(folder: Path) -> dict[str, Any]:
    """`config.json`, if it describes a network that the engine computes faithfully."""
    config: dict[str, Any] = read_settings(folder / "config.json")
    if not config:
        raise ModelError("it has no config.json")
    if config.get("model_type") not in _COUNTS_FROM_PADDING:
        raise ModelError(f"its type is {config.get('model_type')!r}, not BERT or XLM-R")
    if "AutoModel" in config.get("auto_map", {}):
        raise ModelError("it is defined by code of its own, which polywire never runs")
    if config.get("position_embedding_type", "absolute") != "absolute" or config.get("is_decoder"):
        raise ModelError("only encoders with absolute position embeddings are supported")
    return config


def _mapped(path: Path) -> Any:
    return safe_open(path, "numpy")


def _plain_name(name: str) -> str:
    for prefix in _TASK_PREFIXES:
        name = name.removeprefix(prefix)
    # The first BERT releases kept TensorFlow's names for a layer norm's parameters.
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
