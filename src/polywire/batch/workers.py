"""Where a job's shards run: in this process or on a cluster, with the same code and results."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from types import TracebackType
from typing import Self, TypeVar

import polars as pl

from polywire.batch.finished import Finished
from polywire.records import Article
from polywire.sources.table import Table

Tag = TypeVar("Tag")
Shard = TypeVar("Shard")
Result = TypeVar("Result")

# Half a minute of one core, for work that needs a transformer.
SHARD_ROWS = 1_000


class Workers:
    """Runs the shards of one job. If it ends in an error or a kill, the same job resumes.

    `cluster` is the address of a Dask scheduler.
    """

    def __init__(self, cluster: str | None = None) -> None:
        self._finished = Finished()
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
        self, work: Callable[[Shard], Result], shards: Iterable[tuple[Tag, Shard]]
    ) -> Iterator[tuple[Tag, Result]]:
        """Each shard's tag and result, in order. Only a few shards are held at a time.

        `work` must pickle: a function, or a `partial` of one.
        """
        started: deque[tuple[Tag, Callable[[], Result]]] = deque()
        for tag, shard in shards:
            started.append((tag, self._start(work, shard)))
            while len(started) > (self._cluster.shards_ahead() if self._cluster else 0):
                tag, wait = started.popleft()
                yield tag, wait()
        for tag, wait in started:
            yield tag, wait()

    def run_rows(
        self, work: Callable[[Sequence[Article]], pl.DataFrame], tables: Iterable[Table]
    ) -> Iterator[tuple[Table, pl.DataFrame]]:
        """Each table with `work`'s rows for its articles."""
        size = SHARD_ROWS
        shards = (
            ((table, start + size >= len(table.articles)), table.articles[start : start + size])
            for table in tables
            for start in range(0, max(len(table.articles), 1), size)
        )
        parts = []
        for (table, is_last), result in self.run(work, shards):
            parts.append(result)
            if is_last:
                yield table, pl.concat(parts, how="vertical_relaxed")
                parts = []

    def _start(self, work: Callable[[Shard], Result], shard: Shard) -> Callable[[], Result]:
        task = cache(partial(pickle.dumps, (work, shard)))
        if (recalled := self._finished.recall(task)) is not None:
            return lambda: recalled
        remote = self._cluster.submit(task()) if self._cluster else None

        def wait() -> Result:
            result: Result = remote() if remote else work(shard)
            self._finished.keep(task, result)
            return result

        return wait
