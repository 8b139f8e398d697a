"""Writing a NumPy file whose length is not known at the start."""

from collections.abc import Iterable
from pathlib import Path

from numpy.lib.format import write_array_header_1_0

from polywire.records import Floats
from polywire.sources.output import atomic_path


def write_vectors(batches: Iterable[Floats], dimension: int, path: Path) -> int:
    """Write float32 rows, all or nothing, and return their number."""
    header = {"descr": "<f4", "fortran_order": False}
    rows = 0
    with atomic_path(path) as draft, draft.open("wb") as file:
        # NumPy pads the header so that the first axis can grow in place.
        write_array_header_1_0(file, header | {"shape": (rows, dimension)})
        for vectors in batches:
            file.write(vectors.astype("<f4").tobytes())
            rows += len(vectors)
        file.seek(0)
        write_array_header_1_0(file, header | {"shape": (rows, dimension)})
    return rows
