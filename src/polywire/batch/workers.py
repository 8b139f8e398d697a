"""Where a job's shards run: in this process or on a cluster, with the same code and results."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from types import TracebackType
from typing import Self, TypeAlias, TypeVar

import polars as pl

from polywire.batch.finished import Finished
from polywire.records import Article
from polywire.sources.table import Table

Work: TypeAlias = Callable[[Sequence[Article]], pl.DataFrame]
"""One row for each article. It must pickle: a function, or a `partial` of one."""
Tag = TypeVar("Tag")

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
        self, work: Work, shards: Iterable[tuple[Tag, Sequence[Article]]]
    ) -> Iterator[tuple[Tag, pl.DataFrame]]:
        """Each shard's tag and result, in order. Only a few shards are held at a time."""
        started: deque[tuple[Tag, Callable[[], pl.DataFrame]]] = deque()
        for tag, articles in shards:
            started.append((tag, self._start(work, articles)))
            while len(started) > (self._cluster.shards_ahead() if self._cluster else 0):
                tag, wait = started.popleft()
                yield tag, wait()
        for tag, wait in started:
            yield tag, wait()

    def run_rows(
        self, work: Work, tables: Iterable[Table], shard_rows: int | None = None
    ) -> Iterator[tuple[Table, pl.DataFrame]]:
        """Each table with `work`'s rows for its articles."""
        size = shard_rows or SHARD_ROWS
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

    def _start(self, work: Work, articles: Sequence[Article]) -> Callable[[], pl.DataFrame]:
        task = cache(partial(pickle.dumps, (work, articles)))
        if (recalled := self._finished.recall(task)) is not None:
            return lambda: recalled
        remote = self._cluster.submit(task()) if self._cluster else None

        def wait() -> pl.DataFrame:
            result = remote() if remote else work(articles)
            self._finished.keep(task, result)
            return result

        return wait
