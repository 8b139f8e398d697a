"""Shards on Dask distributed. Its scheduler gives a dead worker's shard to another."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from polywire.batch.finished import release
from polywire.batch.processes import run_task
from polywire.errors import ClusterError, needs_extra
from polywire.progress import log

with needs_extra("cluster", "--cluster"):
    from dask import config
    from distributed import Client, KilledWorker

_CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str) -> None:
        if not address.strip():
            raise ClusterError("a cluster needs its scheduler's address, such as tcp://host:8786")
        self._address = address
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        if not self._client.nthreads():
            log.warning("waiting for a worker to join %s", address)

    def shards_ahead(self) -> int:
        """Enough that no thread waits while results are taken in order. Workers come and go."""
        with self._failures():
            return 2 * max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: bytes) -> Callable[[], Any]:
        """Start a pickled work and its input. The function that is returned waits for it."""
        # Dask's advice for large tasks is to scatter their data, but a dead worker would lose that.
        with (
            self._failures(),
            config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        ):
            future = self._client.submit(_run, task, release(), pure=False)

        def wait() -> Any:
            with self._failures():
                return future.result()

        return wait

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise ClusterError("workers keep dying on one shard; they may lack memory") from error
        except (OSError, CancelledError) as error:
            raise ClusterError(
                f"the cluster at {self._address} failed; the same command resumes: {error}"
            ) from error


def _run(task: bytes, sender: str) -> Any:
    """The task stays bytes until here, so that the scheduler never loads its models."""
    if sender != release():
        raise ClusterError(f"a worker has {release()}, and this machine {sender}")
    return run_task(task)
