"""The results of a job's finished shards, kept on disk until the whole job is done."""

import hashlib
import hmac
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from polywire.errors import OutputError
from polywire.inference.cache import cache_folder
from polywire.progress import log
from polywire.sources.output import atomic_path

# A job that ends sooner is not worth resuming, and leaves nothing on disk.
PATIENCE_SECONDS = 3.0
_ABANDONED_SECONDS = 14 * 86_400
_SIGNATURE_BYTES = 32

Task = Callable[[], bytes]
"""Gives a shard's work and input, pickled."""


class Finished:
    """A shard is known by all that goes into it, so a changed input or model is never mistaken."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "shards"
        self._has_any = any(self._folder.glob("*.shard"))
        self._started = time.monotonic()
        self._used: list[Path] = []

    def recall(self, task: Task) -> Any:
        """The task's result, or None."""
        if not self._has_any:
            return None
        path, secret = self._place(task)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        signature, result = stored[:_SIGNATURE_BYTES], stored[_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signature, hmac.digest(secret, result, "sha256")):
            return None
        if not self._used:
            log.info("resuming: shards that an earlier run finished are not done again")
        self._used.append(path)
        return pickle.loads(result)

    def keep(self, task: Task, result: object) -> None:
        if time.monotonic() - self._started < PATIENCE_SECONDS:
            return
        (path, secret), stored = self._place(task), pickle.dumps(result)
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with atomic_path(path) as draft:
                draft.write_bytes(hmac.digest(secret, stored, "sha256") + stored)
            self._used.append(path)
        except (OSError, OutputError) as error:
            log.warning("a shard is not kept for resuming: %s", error)

    def forget(self) -> None:
        """Remove this job's shards, and those of jobs that nobody came back to."""
        for path in self._used:
            path.unlink(missing_ok=True)
        for path in self._folder.glob("*.shard") if self._has_any else ():
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()

    def _place(self, task: Task) -> tuple[Path, bytes]:
        """The file, and the secret that signs it. So a damaged file is never unpickled, nor one
        from somebody who does not have the input."""
        secret = hmac.digest(release().encode(), task(), "sha256")
        return self._folder / f"{hashlib.sha256(secret).hexdigest()}.shard", secret


@cache
def release() -> str:
    """What results depend on. Cleaning uses polars' hashes, which change between its versions."""
    from importlib.metadata import version

    return f"polywire {version('polywire')} with polars {version('polars')}"
