"""The results of a job's finished shards, kept on disk until the whole job is done."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from polywire.errors import OutputError
from polywire.inference.cache import cache_folder
from polywire.progress import log
from polywire.sources.output import atomic_path

# A job that ends sooner is not worth resuming, and leaves nothing on disk.
PATIENCE_SECONDS = 3.0
_ABANDONED_SECONDS = 14 * 86_400

Task = Callable[[], bytes]
"""Gives a shard's work and articles, pickled."""


class Finished:
    """A shard is known by all that goes into it, so a changed input or model is never mistaken."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "shards"
        self._has_any = any(self._folder.glob("*.arrow"))
        self._started = time.monotonic()
        self._used: list[Path] = []
        self._resumed = 0

    def recall(self, task: Task) -> pl.DataFrame | None:
        if not self._has_any:
            return None
        try:
            result = pl.read_ipc((path := self._path(task)).read_bytes())
        except (OSError, pl.exceptions.PolarsError):
            return None
        if not self._resumed:
            log.info("resuming: shards that an earlier run finished are not done again")
        self._resumed += 1
        self._used.append(path)
        return result

    def keep(self, task: Task, result: pl.DataFrame) -> None:
        if time.monotonic() - self._started < PATIENCE_SECONDS:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with atomic_path(path := self._path(task)) as draft:
                result.write_ipc(draft)
            self._used.append(path)
        except (OSError, OutputError) as error:
            log.warning("a shard is not kept for resuming: %s", error)

    def forget(self) -> None:
        """Remove this job's shards, and those of jobs that nobody came back to."""
        for path in self._used:
            path.unlink(missing_ok=True)
        for path in self._folder.glob("*.arrow") if self._used else ():
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()

    def _path(self, task: Task) -> Path:
        digest = hashlib.sha256(task())
        digest.update(release().encode())
        return self._folder / f"{digest.hexdigest()}.arrow"


@cache
def release() -> str:
    from importlib.metadata import version

    return version("polywire")
