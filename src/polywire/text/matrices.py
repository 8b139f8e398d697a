"""Row-wise arithmetic on sparse matrices of texts by terms."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from polywire.records import Floats, Indices

Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array` of float32."""

_ENTRIES_AT_ONCE = 2_000_000
# Past this ratio of two rows' lengths, looking entries up in the longer beats walking both.
_LOPSIDED = 12


def numbered(keys: Iterable[Hashable]) -> Indices:
    """Equal keys get equal numbers, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def summed(rows: Indices, columns: Indices, values: Any, shape: tuple[int, int]) -> Sparse:
    """A matrix with the sum of `values` at each place."""
    values = np.broadcast_to(np.asarray(values, dtype=np.float32), rows.shape)
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def rows_of_entries(matrix: Sparse) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def of_rows(values: Any, matrix: Sparse) -> Any:
    """For each entry, its row's value."""
    return np.repeat(values, np.diff(matrix.indptr))


def unit_rows(matrix: Sparse) -> Sparse:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    lengths = np.sqrt(squares @ np.ones(matrix.shape[1], dtype=np.float32))
    data = matrix.data / of_rows(np.maximum(lengths, 1e-9), matrix)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def heaviest(matrix: Sparse, count: int) -> Sparse:
    """Each row's `count` largest entries, which must be positive, and any that tie with them."""
    sizes = np.diff(matrix.indptr)
    cuts, long = np.zeros(len(sizes), dtype=np.int32), np.flatnonzero(sizes > count)
    for part in _parts(sizes[long]):
        rows = matrix[long[part]]
        # Positive floats sort as their bits do, so one integer sort orders every row.
        keys = np.sort((rows_of_entries(rows) << 32) | rows.data.view(np.int32))
        cuts[long[part]] = keys[rows.indptr[1:] - count] & 0xFFFFFFFF
    kept = matrix.copy()
    kept.data[matrix.data.view(np.int32) < of_rows(cuts, matrix)] = 0
    kept.eliminate_zeros()
    return kept


def vector_products(vectors: Floats, first: Indices, second: Indices) -> Floats:
    """The dot product of each pair of rows, in bounded memory."""
    parts = _parts(np.full(len(first), vectors.shape[1]))
    return np.concatenate([np.vecdot(vectors[first[at]], vectors[second[at]]) for at in parts])


def row_products(matrix: Sparse, first: Indices, second: Indices) -> Floats:
    """The same for a sparse matrix."""
    widths = np.diff(matrix.indptr)
    swap = widths[first] > widths[second]
    short, long = np.where(swap, second, first), np.where(swap, first, second)
    products = np.zeros(len(first), dtype=np.float32)
    lopsided = widths[long] > _LOPSIDED * widths[short]
    products[lopsided] = paired_products(matrix, short[lopsided], matrix, long[lopsided])
    even = np.flatnonzero(~lopsided)
    for part in _parts(widths[long[even]]):
        products[even[part]] = (matrix[short[even[part]]] * matrix[long[even[part]]]).sum(axis=1)
    return products


def products_but_largest(matrix: Sparse, first: Indices, second: Indices) -> Floats:
    """`row_products` of positive entries, each without its largest term."""
    widths = np.diff(matrix.indptr)
    products = np.zeros(len(first), dtype=np.float32)
    for part in _parts(widths[first] + widths[second]):
        terms = matrix[first[part]] * matrix[second[part]]
        if terms.nnz:
            products[part] = terms.sum(axis=1) - terms.max(axis=1).toarray()
    return products


def paired_products(one: Sparse, first: Indices, other: Sparse, second: Indices) -> Floats:
    """The product of each row `first` of `one` and row `second` of `other`.

    The time goes with the entries of `one`'s rows, so `other`'s may be long.
    """
    other.sum_duplicates()
    products = np.zeros(len(first), dtype=np.float32)
    for part in _parts(np.diff(one.indptr)[first]):
        rows = one[first[part]]
        if rows.nnz:
            pair = rows_of_entries(rows)
            facing = other[second[part][pair], rows.indices]
            products[part] = np.bincount(pair, rows.data * facing, len(part))
    return products


def _parts(work: Indices) -> list[Indices]:
    done = np.cumsum(work, dtype=np.int64) // _ENTRIES_AT_ONCE
    return np.split(np.arange(len(work)), np.flatnonzero(np.diff(done)) + 1)
