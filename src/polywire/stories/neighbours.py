"""Each row's most similar rows, without ever holding all pairs."""

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from polywire.inference.sessions import usable_cores
from polywire.records import Floats, Indices
from polywire.text.matrices import Sparse, heaviest, rows_of_entries

# A row is looked up by its heaviest terms only: common ones cost most and find least.
_QUERY_TERMS = 48
_INDEXED_TERMS = 128
# And a term finds only the rows in which it weighs most, so that time grows linearly.
_ROWS_A_TERM = 256
_PRODUCTS_AT_ONCE = 8_000_000


def by_terms(matrix: Sparse, count: int, floor: float = 0.0) -> tuple[Indices, Indices]:
    """Pairs of a row and up to `count` others whose heaviest terms give a product over `floor`."""
    indexed = heaviest(matrix, _INDEXED_TERMS)
    queries = heaviest(indexed, _QUERY_TERMS)
    if not queries.nnz:
        return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
    operands = csr_matrix(queries), csr_matrix(heaviest(indexed.T.tocsr(), _ROWS_A_TERM))
    found = sp_matmul_topn(*operands, count + 1, floor, n_threads=usable_cores())
    rows, others = rows_of_entries(found), found.indices.astype(np.intp)
    return rows[rows != others], others[rows != others]


def by_vectors(queries: Floats, vectors: Floats, count: int) -> tuple[Indices, Floats]:
    """[queries, count]: the nearest of `vectors` and their products, best first."""
    count = min(count, len(vectors))
    places = np.empty((len(queries), count), dtype=np.intp)
    products = np.empty((len(queries), count), dtype=np.float32)
    step = max(1, _PRODUCTS_AT_ONCE // max(len(vectors), 1))
    for start in range(0, len(queries) if count else 0, step):
        block = queries[start : start + step] @ vectors.T
        best = np.argpartition(block, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(block, best, 1), axis=1, kind="stable")
        places[start : start + step] = best = np.take_along_axis(best, order, 1)
        products[start : start + step] = np.take_along_axis(block, best, 1)
    return places, products
