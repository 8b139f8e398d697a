"""What every benchmark shares: where the data is, and timing rivals side by side."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from polywire.inference.cache import cache_folder

DATA = Path(os.environ.get("POLYWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def interleaved(jobs: Mapping[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Each job's median seconds. Jobs take turns, so that a noisy moment hurts them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


@contextmanager
def cold_vectors() -> Iterator[dict[str, str]]:
    """An environment in which models are built, but no text has been encoded yet."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "models").symlink_to(cache_folder() / "models")
        yield os.environ | {"POLYWIRE_CACHE": folder}
