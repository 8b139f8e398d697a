"""Running a built model: texts to tokens, tokens to states. Encoders and classifiers share it."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Encoding, Tokenizer

from polywire.errors import ModelError
from polywire.inference import vocabulary
from polywire.inference.batches import Run, layout_inputs, plan_batches
from polywire.inference.cache import MANIFEST, built_model
from polywire.inference.merging import merge_counts
from polywire.inference.sessions import check_device, open_session, usable_cores
from polywire.records import Floats

# Narrowing the tokenizer for this many characters takes about half as long as loading all of it.
_NARROWED_CHARACTERS, _CHARACTERS_A_NARROWING = 300_000, 1_000
_USUAL_CHARACTERS_A_TOKEN = 7
# Cutting a text can change how its last word splits, so this many more tokens are read.
_SPARE_TOKENS = 12
_MOST_CHARACTERS = 1_000_000

_opening = threading.Lock()
_running: set[int] = set()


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
        self._narrowing_left = _NARROWED_CHARACTERS if vocabulary.can_narrow(self.folder) else 0

    @cached_property
    def tokenizer(self) -> Tokenizer:
        with _opening:
            return _shared_tokenizer(*self._stamped(vocabulary.WHOLE))

    def tokenizer_for(self, texts: Sequence[str]) -> Tokenizer:
        """One that is right for these texts, and quicker to get while the job is small."""
        if "tokenizer" not in vars(self):
            self._narrowing_left -= _CHARACTERS_A_NARROWING + sum(map(len, texts))
            if self._narrowing_left >= 0:
                return vocabulary.narrowed(self.folder, texts)
        return self.tokenizer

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
        frame = self.tokenizer_for([])
        room = limit - frame.num_special_tokens_to_add(is_pair=False)
        found: dict[int, Encoding] = {}
        waiting: Sequence[int] = range(len(texts))
        cut = (room + _SPARE_TOKENS) * _USUAL_CHARACTERS_A_TOKEN
        while waiting:
            # A lone surrogate is not Unicode, and the tokenizer refuses it.
            starts = [texts[row][:cut].encode(errors="replace").decode() for row in waiting]
            tokenizer = self.tokenizer_for(starts)
            encodings = tokenizer.encode_batch_fast(starts, add_special_tokens=False)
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
        return [frame.post_process(encoding) for encoding in found.values()]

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
        """One row an encoding: `reduce` is given a run's `outputs`, as [texts, tokens, width].

        `beside` has a value for each encoding. The run's values follow its outputs.
        """
        session = self._session(graph_name(fast=fast, first_only=first_only))
        tensors, layers = self.tensors, self.manifest["config"]["num_hidden_layers"]

        def run_batch(batch: list[Run]) -> Floats:
            texts = [encodings[row] for run in batch for row in run.rows]
            embeddings = self.word_vectors(list(chain(*(text.ids for text in texts))))
            embeddings += np.vstack([tensors["positions"][: len(text)] for text in texts])
            types = list(chain(*(text.type_ids for text in texts)))
            embeddings += tensors["token_types"].take(types, axis=0, mode="clip")
            if fast:
                inputs = {"texts": [len(texts)], "merges": merge_counts(len(texts[0]), layers)}
            else:
                inputs = layout_inputs(batch)
            found = session.run(list(outputs), {"embeddings": embeddings, **inputs})
            by_run = [
                _by_run(rows, batch, first_only and name == "states")
                for name, rows in zip(outputs, found, strict=True)
            ]
            if beside is not None:
                by_run.append([np.array([beside[row] for row in run.rows]) for run in batch])
            return np.concatenate(list(map(reduce, *by_run)))

        workers = usable_cores() if self.device == "cpu" else 1
        results = []
        with _share_of(workers) as share, ThreadPoolExecutor(workers) as pool:
            batches = list(plan_batches(list(map(len, encodings)), self.device, share, fast=fast))
            for result in pool.map(run_batch, batches):
                results.append(result)
                advance(len(result))
        order = [row for batch in batches for run in batch for row in run.rows]
        return np.concatenate(results)[np.argsort(order)]

    @cached_property
    def _words(self) -> Any:
        return np.load(self.folder / "words.npy", mmap_mode="r")

    def _session(self, name: str) -> Any:
        with _opening:
            if name not in self._sessions:
                self._sessions[name] = _shared_session(*self._stamped(name), self.device)
            return self._sessions[name]

    def _stamped(self, name: str) -> tuple[Path, int]:
        path = (self.folder / name).resolve()
        return path, path.stat().st_mtime_ns


# The latest of these outlive their engines, so that a function that is called again starts warm.
@lru_cache(maxsize=2)
def _shared_session(graph: Path, _written: int, device: str) -> Any:
    return open_session(graph, device)


@lru_cache(maxsize=1)
def _shared_tokenizer(path: Path, _written: int) -> Tokenizer:
    return Tokenizer.from_file(str(path))


@contextmanager
def _share_of(workers: int) -> Iterator[int]:
    """Beside other calls, a small one does better in one batch than spread over busy cores."""
    _running.add(threading.get_ident())
    try:
        yield max(workers // len(_running), 1)
    finally:
        _running.discard(threading.get_ident())


def _build(model: str, precision: str, target: Path) -> None:
    from polywire.inference.build import build  # Slow to import, and rarely needed.

    build(model, precision, target)


def _by_run(rows: Floats, batch: Sequence[Run], first_only: bool) -> list[Floats]:
    """Each run's part of a batch's rows, as [texts, tokens, width]."""
    shapes = np.array([(len(run.rows), 1 if first_only else run.length) for run in batch])
    parts = np.split(rows, shapes.prod(axis=1).cumsum()[:-1])
    return [part.reshape(*shape, -1) for part, shape in zip(parts, shapes, strict=True)]
