"""Vectors kept on disk by encoder and text, so that no command encodes a text twice.

Each call adds a segment: a file of vectors, then a file of their texts' hashes. Segments never
change, so processes share the cache without locks, and a job that is killed keeps its work.
"""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polywire.errors import OutputError
from polywire.inference.cache import cache_folder
from polywire.inference.encoder import Encoder
from polywire.progress import log, progress
from polywire.records import Floats
from polywire.sources.output import atomic_path

# About 1.4 million LaBSE vectors. The segments that were used longest ago go first.
MOST_BYTES = 4 * 2**30
# Small segments count as this large, which bounds the number of files that a call opens.
_LEAST_SEGMENT_BYTES = 4 * 2**20
# What a kill can lose: about a minute's work.
_SEGMENT_TEXTS = 2_048
_KEY_BYTES = 16


class CachingEncoder(Encoder):
    """A loaded encoder that goes through the cache, for code that does its own encoding."""

    def __init__(self, encoder: Encoder) -> None:
        vars(self).update(vars(encoder))
        self._plain = encoder

    def __reduce__(self) -> tuple[Any, ...]:
        return CachingEncoder, (self._plain,)

    def encode(self, texts: Iterable[str], *, prompt: str | None = None) -> Floats:
        return cached_vectors(self._plain, list(texts), prompt=prompt)


def cached_vectors(encoder: Encoder, texts: Sequence[str], *, prompt: str | None = None) -> Floats:
    """`encoder.encode(texts)`, which runs only on the texts that it has not seen."""
    name = encoder.fingerprint
    if prompt is not None:
        name += f"-{_key(encoder.prefix(prompt)).hex()}"

    def encode(places: Sequence[int]) -> Floats:
        return encoder.encode([texts[place] for place in places], prompt=prompt)

    return cached_rows(name, texts, encoder.dimension, encode)


def cached_rows(
    name: str, texts: Sequence[str], width: int, compute: Callable[[Sequence[int]], Floats]
) -> Floats:
    """A row for each text. `compute` gets the places of those that `name` has no row for yet."""
    root = cache_folder() / "vectors"
    folder = root / name
    hashes = np.array([_key(text) for text in texts], dtype=f"S{_KEY_BYTES}")
    keys, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
    vectors = np.empty((len(keys), width), np.float32)
    missing = _fill(vectors, keys, folder)
    with progress("In all", len(missing)) as advance:
        for start in range(0, len(missing), _SEGMENT_TEXTS):
            rows = missing[start : start + _SEGMENT_TEXTS]
            vectors[rows] = compute(firsts[rows].tolist())
            try:
                _add_segment(folder, keys[rows], vectors[rows])
                _evict(root)
            except (OSError, OutputError) as error:
                log.warning("vectors are not being cached: %s", error)
            advance(len(rows))
    return vectors[places]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=_KEY_BYTES).digest()


def _fill(vectors: Floats, keys: NDArray[np.bytes_], folder: Path) -> NDArray[np.intp]:
    """Copy in the vectors that are on disk, and return the rows of the others."""
    missing = np.ones(len(keys), bool)
    for path in folder.glob("*.keys"):
        if not missing.any():
            break
        try:
            stored = np.load(path)
            rows = np.minimum(np.searchsorted(keys, stored), len(keys) - 1)
            found = (keys[rows] == stored) & missing[rows]
            if found.any():
                vectors[rows[found]] = np.load(path.with_suffix(".npy"), mmap_mode="r")[found]
                missing[rows[found]] = False
                path.with_suffix(".npy").touch()
        except (OSError, ValueError, EOFError):
            continue  # Damaged, or just evicted by another process: its texts are encoded again.
    return np.flatnonzero(missing)


def _add_segment(folder: Path, keys: NDArray[np.bytes_], vectors: Floats) -> None:
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)  # Vectors say much about their texts.
    name = uuid.uuid4().hex
    for suffix, array in ((".npy", vectors), (".keys", keys)):
        with atomic_path(folder / f"{name}{suffix}") as draft, draft.open("wb") as file:
            np.save(file, array)


def _evict(root: Path) -> None:
    segments = {path: path.stat() for path in root.glob("*/*.npy")}
    total = 0
    for path in sorted(segments, key=lambda path: -segments[path].st_mtime_ns):
        total += max(segments[path].st_size, _LEAST_SEGMENT_BYTES)
        if total > MOST_BYTES:
            path.with_suffix(".keys").unlink(missing_ok=True)
            path.unlink(missing_ok=True)
