"""What every benchmark shares: where the data is, and timing rivals side by side."""

import os
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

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
