"""Where a job's shards run: in this process, in others or on a cluster. The results are equal."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from multiprocessing import current_process
from types import TracebackType
from typing import Any, Protocol, Self, TypeVar

import polars as pl

from polywire.batch.finished import Finished
from polywire.inference.sessions import usable_cores
from polywire.records import Article
from polywire.sources.table import Table

Tag = TypeVar("Tag")
Shard = TypeVar("Shard")
Result = TypeVar("Result")

# Half a minute of one core, for work that needs a transformer.
SHARD_ROWS = 1_000
# A job that ends sooner would spend more on starting processes than they save.
ALONE_SECONDS = 1.5
# One process reads the input, and it cannot keep more than this many busy.
ALL_CORES = 8


class _Elsewhere(Protocol):
    def shards_ahead(self) -> int: ...
    def submit(self, task: bytes) -> Callable[[], Any]: ...


class Workers:
    """Runs the shards of one job. If it ends in an error or a kill, the same job resumes.

    `cluster` is the address of a Dask scheduler.
    """

    def __init__(self, cluster: str | None = None) -> None:
        self._finished = Finished()
        self._began = time.monotonic()
        self._cluster = None
        if cluster is not None:
            from polywire.batch.cluster import Cluster

            self._cluster = Cluster(cluster)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, _error: object, _trace: TracebackType | None) -> None:
        if self._cluster:
            self._cluster.close()
        if kind is None:
            self._finished.forget()

    def run(
        self,
        work: Callable[[Shard], Result],
        shards: Iterable[tuple[Tag, Shard]],
        processes: int = 1,
    ) -> Iterator[tuple[Tag, Result]]:
        """Each shard's tag and result, in order. Only a few shards are held at a time.

        `work` must pickle: a function, or a `partial` of one. Without a cluster, a long job uses
        up to this many `processes`.
        """
        started: deque[tuple[Tag, Callable[[], Result]]] = deque()
        elsewhere: _Elsewhere | None = self._cluster
        # A worker of `multiprocessing` may have no children.
        processes = 1 if current_process().daemon else min(processes, usable_cores())
        with ExitStack() as stack:
            for tag, shard in shards:
                is_long = time.monotonic() - self._began >= ALONE_SECONDS
                if is_long and processes > 1 and not elsewhere:
                    from polywire.batch.processes import Processes

                    elsewhere = stack.enter_context(closing(Processes(processes)))
                started.append((tag, self._start(work, shard, elsewhere)))
                while len(started) > (elsewhere.shards_ahead() if elsewhere else 0):
                    tag, wait = started.popleft()
                    yield tag, wait()
            for tag, wait in started:
                yield tag, wait()

    def run_rows(
        self,
        work: Callable[[Sequence[Article]], pl.DataFrame],
        tables: Iterable[Table],
        processes: int = 1,
    ) -> Iterator[tuple[Table, pl.DataFrame]]:
        """Each table with `work`'s rows for its articles."""
        size = SHARD_ROWS
        shards = (
            ((table, start + size >= len(table.articles)), table.articles[start : start + size])
            for table in tables
            for start in range(0, max(len(table.articles), 1), size)
        )
        parts = []
        for (table, is_last), result in self.run(work, shards, processes):
            parts.append(result)
            if is_last:
                yield table, pl.concat(parts, how="vertical_relaxed")
                parts = []

    def _start(
        self, work: Callable[[Shard], Result], shard: Shard, elsewhere: _Elsewhere | None
    ) -> Callable[[], Result]:
        task = cache(partial(pickle.dumps, (work, shard)))
        if (recalled := self._finished.recall(task)) is not None:
            return lambda: recalled
        remote = elsewhere.submit(task()) if elsewhere else None

        def wait() -> Result:
            result: Result = remote() if remote else work(shard)
            self._finished.keep(task, result)
            return result

        return wait
