"""Shards on this machine's other cores, for work that Python would otherwise keep to one."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

# Unlike the standard library's pool, it does not run the user's script again in each worker.
from loky import BrokenProcessPool, ProcessPoolExecutor

from polywire.errors import ClusterError
from polywire.inference.sessions import usable_cores


class Processes:
    def __init__(self, count: int) -> None:
        self._count = count
        threads = str(usable_cores() // count)
        self._pool = ProcessPoolExecutor(
            count,
            initializer=_follow,
            initargs=(os.getpid(),),
            env={"OMP_NUM_THREADS": threads, "POLARS_MAX_THREADS": threads},
        )

    def shards_ahead(self) -> int:
        return self._count

    def submit(self, task: bytes) -> Callable[[], Any]:
        """Start a pickled work and its input. The function that is returned waits for it."""
        future = _unless_broken(lambda: self._pool.submit(run_task, task))
        return lambda: _unless_broken(future.result)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def run_task(task: bytes) -> Any:
    work, shard = pickle.loads(task)
    return work(shard)


def _unless_broken(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except BrokenProcessPool as error:
        raise ClusterError(
            "a worker process died, perhaps for lack of memory; "
            "the same command resumes, and with OMP_NUM_THREADS=1 it starts no workers"
        ) from error


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
