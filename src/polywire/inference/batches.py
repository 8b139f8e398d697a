"""Which texts go through the network together, and how it is told where each one lies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

# On a CPU, a batch's states should stay in a core's own cache; a GPU wants far more at once.
_BATCH_TOKENS = {"cpu": 384, "cuda": 32_768}


@dataclass(frozen=True)
class Run:
    """Equally long texts."""

    rows: list[int]
    length: int


def plan_batches(
    lengths: Sequence[int], device: str, workers: int, *, fast: bool
) -> Iterator[list[Run]]:
    """Longest first, and small enough that every worker gets some."""
    most = min(_BATCH_TOKENS[device] * (2 if fast else 1), -(-sum(lengths) // workers))
    batch: list[Run] = []
    room = most
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    for length, equal in groupby(order, lengths.__getitem__):
        rows, start = list(equal), 0
        while start < len(rows):
            count = max(1, room // length)
            batch.append(Run(rows[start : start + count], length))
            start, room = start + count, room - len(batch[-1].rows) * length
            # Merging works on one run at a time.
            if fast or room < length / 2:
                yield batch
                batch, room = [], most
    if batch:
        yield batch


def layout_inputs(batch: Sequence[Run]) -> dict[str, Any]:
    """What `layouts.Runs` reads."""
    counts = [len(run.rows) for run in batch]
    starts = np.cumsum([0, *np.repeat([run.length for run in batch], counts)], dtype=np.int64)
    texts = np.cumsum([0, *counts], dtype=np.int64)
    runs = np.stack([texts[:-1], texts[1:], starts[texts[:-1]], starts[texts[1:]]], axis=1)
    return {"runs": runs, "starts": starts[:-1]}
