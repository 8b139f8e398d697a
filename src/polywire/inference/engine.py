"""Running a built model: texts to tokens, tokens to states. Encoders and classifiers share it."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Encoding, Tokenizer

from polywire.errors import ModelError
from polywire.inference.cache import MANIFEST, built_model
from polywire.inference.merging import merge_counts
from polywire.inference.sessions import check_device, open_session, usable_cores
from polywire.records import Floats

# On a CPU, a batch's states should stay in a core's own cache; a GPU wants far more at once.
_BATCH_TOKENS = {"cpu": 384, "cuda": 32_768}
_USUAL_CHARACTERS_A_TOKEN = 7
# Cutting a text can change how its last word splits, so this many more tokens are read.
_SPARE_TOKENS = 12
_MOST_CHARACTERS = 1_000_000


def graph_name(*, fast: bool, first_only: bool) -> str:
    return f"{'fast' if fast else 'exact'}-{'first' if first_only else 'all'}.onnx"


class Tokens(Protocol):
    """What the engine reads of a tokenizer's `Encoding`."""

    @property
    def ids(self) -> Sequence[int]: ...
    @property
    def type_ids(self) -> Sequence[int]: ...
    def __len__(self) -> int: ...


class Engine:
    """A BERT or XLM-R checkpoint on ONNX Runtime. Threads may share one."""

    def __init__(self, model: str, *, precision: str = "auto", device: str = "cpu") -> None:
        if precision not in ("auto", "int8", "float32"):
            raise ModelError(f"precision is auto, int8 or float32, not {precision!r}")
        check_device(device)
        if device == "cuda":
            if precision == "int8":
                raise ModelError("int8 runs on the CPU only")
            precision = "float32"
        self.device = device
        self.folder = built_model(model, precision, _build)
        self.manifest: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
        self._sessions: dict[str, Any] = {}
        self._opening = threading.Lock()

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def tensors(self) -> dict[str, Floats]:
        """The small weights outside the graph: positions, pooler, dense layers, task heads."""
        with np.load(self.folder / "tensors.npz") as stored:
            return dict(stored)

    def word_vectors(self, ids: ArrayLike) -> Floats:
        """Rows of the input embedding table, which stays on disk."""
        rows = np.asarray(ids)
        return np.asarray(self._words[rows] * self.tensors["word_scale"][rows][..., None])

    def tokenise(self, texts: Sequence[str], limit: int) -> list[Encoding]:
        """Each text's first tokens, `limit` with the special ones. The rest is never read."""
        room = limit - self.tokenizer.num_special_tokens_to_add(is_pair=False)
        found: dict[int, Encoding] = {}
        waiting: Sequence[int] = range(len(texts))
        cut = (room + _SPARE_TOKENS) * _USUAL_CHARACTERS_A_TOKEN
        while waiting:
            # A lone surrogate is not Unicode, and the tokenizer refuses it.
            starts = [texts[row][:cut].encode(errors="replace").decode() for row in waiting]
            encodings = self.tokenizer.encode_batch_fast(starts, add_special_tokens=False)
            found.update(zip(waiting, encodings, strict=True))
            waiting = [
                row
                for row in waiting
                if len(found[row]) < room + _SPARE_TOKENS
                and cut < min(len(texts[row]), _MOST_CHARACTERS)
            ]
            cut *= 4
        for encoding in found.values():
            encoding.truncate(room)
        return [self.tokenizer.post_process(encoding) for encoding in found.values()]

    def run(
        self,
        encodings: Sequence[Tokens],
        reduce: Callable[..., Floats],
        *,
        fast: bool = False,
        first_only: bool = False,
        outputs: Sequence[str] = ("states",),
        beside: Sequence[ArrayLike] | None = None,
        advance: Callable[[int], object] = lambda _texts: None,
    ) -> Floats:
        """One row an encoding: `reduce` is given a batch's `outputs`, as [texts, tokens, width].

        `beside` has a value for each encoding. The batch's values follow its outputs.
        """
        session = self._session(graph_name(fast=fast, first_only=first_only))
        tensors, layers = self.tensors, self.manifest["config"]["num_hidden_layers"]

        def run_batch(rows: list[int]) -> Floats:
            embeddings = self.word_vectors([encodings[row].ids for row in rows])
            length = embeddings.shape[1]
            embeddings += tensors["positions"][:length]
            types = [encodings[row].type_ids for row in rows]
            embeddings += tensors["token_types"].take(types, axis=0, mode="clip")
            inputs: dict[str, Any] = {"embeddings": embeddings}
            if fast:
                inputs["merges"] = merge_counts(length, layers)
            own = [] if beside is None else [np.array([beside[row] for row in rows])]
            return reduce(*session.run(list(outputs), inputs), *own)

        batches = list(_batches(encodings, _BATCH_TOKENS[self.device] * (2 if fast else 1)))
        results = []
        with ThreadPoolExecutor(usable_cores() if self.device == "cpu" else 1) as workers:
            for result in workers.map(run_batch, batches):
                results.append(result)
                advance(len(result))
        return np.concatenate(results)[np.argsort(np.concatenate(batches))]

    @cached_property
    def _words(self) -> Any:
        return np.load(self.folder / "words.npy", mmap_mode="r")

    def _session(self, name: str) -> Any:
        with self._opening:
            if name not in self._sessions:
                self._sessions[name] = open_session(self.folder / name, self.device)
            return self._sessions[name]


def _build(model: str, precision: str, target: Path) -> None:
    from polywire.inference.build import build  # Slow to import, and rarely needed.

    build(model, precision, target)


def _batches(encodings: Sequence[Tokens], tokens: int) -> Iterator[list[int]]:
    """Texts of one length, so that nothing is padded and no text affects another's vector."""
    by_length = defaultdict(list)
    for row, encoding in enumerate(encodings):
        by_length[len(encoding)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, min(tokens // length, -(-len(encodings) // (2 * usable_cores()))))
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
