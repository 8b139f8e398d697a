"""From what a headline says to what it is about.

A sentence vector spends much of its length on wording. Averaging each article with its nearest
neighbours, and theirs (a few steps of personalised PageRank), keeps the subject that they share,
which is what a reader returns to.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from polywire.inference.pooling import unit
from polywire.inference.sessions import usable_cores
from polywire.recommend.news import News
from polywire.records import Floats, Indices
from polywire.text.counts import Occurrences

# Round values, checked on MIND's training days. The result is flat around each of them.
_NEIGHBOURS = 15
_HOPS = 3
_OWN_SHARE = 0.1
_FLATTENING = 0.125
_SHARED_WORDS_WEIGHT = 0.7
_SAME_CATEGORY_BONUS = 0.15
_COMMONEST_WORD = 0.02
# In a small catalogue the nearest articles are about something else, so it gets fewer.
_ARTICLES_A_NEIGHBOUR = 500
# LaBSE's first 256 principal components rank as well as all 768.
_WIDTH = 256
# Neighbours are drawn from this many articles at most, which keeps the cost linear.
_MOST_LANDMARKS = 24_000
_MOST_CATEGORIES = 64
_TITLE_CHARACTERS = 200
_ROWS_AT_ONCE = 256
_GROUP = 16


def topic_vectors(news: News, vectors: Floats) -> Floats:
    """Unit rows. Neighbours are close in meaning, and share words or a category."""
    readable = np.flatnonzero(vectors.any(axis=1))
    neighbours = min(_NEIGHBOURS, len(readable) // _ARTICLES_A_NEIGHBOUR)
    if neighbours < 2:  # The nearest is the article itself.
        return vectors
    own = vectors[readable] @ principal_axes(vectors[readable], _WIDTH)
    links = _links(news.take(readable), own, neighbours)
    links = links + links.T
    walk = sparse.diags_array((1 - _OWN_SHARE) / links.sum(axis=1)) @ links
    smoothed = own
    for _ in range(_HOPS):
        smoothed = _OWN_SHARE * own + walk @ smoothed
    topics = np.zeros((len(vectors), own.shape[1]), np.float32)
    topics[readable] = unit(_flattened(smoothed - smoothed.mean(axis=0)))
    return topics


def principal_axes(vectors: Floats, width: int) -> Floats:
    """As columns, the directions in which centred vectors vary most."""
    sample = vectors[:: len(vectors) // (32 * width) + 1]
    return np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :width])


def _flattened(vectors: Floats) -> Floats:
    """Partly whitened, since averaging lets the few broadest subjects drown the others."""
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    floor = 1e-4 * variances[-1] + 1e-12
    return np.asarray(vectors @ (axes * np.maximum(variances, floor) ** -_FLATTENING))


def _links(news: News, vectors: Floats, neighbours: int) -> sparse.csr_array:
    """A one for each article's neighbours."""
    dense = np.hstack([vectors, _category_columns(news.categories)])
    terms = _weighted_words(news)
    size = min(len(news), _MOST_LANDMARKS) // _GROUP * _GROUP
    landmarks = np.linspace(0, len(news) - 1, size).round().astype(np.intp)
    landmark_rows, landmark_terms = dense[landmarks].T.copy(), terms[landmarks].T.tocsr()

    def nearest(start: int) -> Indices:
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarity = dense[rows] @ landmark_rows
        shared = (terms[rows] @ landmark_terms).tocoo()
        similarity[shared.row, shared.col] += _SHARED_WORDS_WEIGHT * shared.data
        return _largest(similarity, neighbours)

    with ThreadPoolExecutor(usable_cores()) as workers:
        found = np.vstack(list(workers.map(nearest, range(0, len(news), _ROWS_AT_ONCE))))
    offsets = np.arange(len(news) + 1) * neighbours
    ones = np.ones(found.size, np.float32)
    return sparse.csr_array((ones, landmarks[found].ravel(), offsets), shape=(len(news),) * 2)


def _largest(values: Floats, k: int) -> Indices:
    """The columns of each row's k largest. Those lie in the k groups with the largest maxima."""
    groups = values.shape[1] // _GROUP
    maxima = values.reshape(len(values), _GROUP, groups).max(axis=1)
    best = np.argpartition(maxima, -k, axis=1)[:, -k:]
    columns = (best[:, :, None] + np.arange(_GROUP) * groups).reshape(len(values), -1)
    finalists = np.argpartition(np.take_along_axis(values, columns, 1), -k, axis=1)[:, -k:]
    return np.take_along_axis(columns, finalists, 1)


def _category_columns(categories: Indices) -> Floats:
    """Columns whose dot product is the bonus for two articles of one category."""
    commonest = 1 + np.argsort(-np.bincount(categories)[1:])[:_MOST_CATEGORIES]
    return np.asarray((categories[:, None] == commonest) * _SAME_CATEGORY_BONUS**0.5, np.float32)


def _weighted_words(news: News) -> sparse.csr_array:
    """Unit rows of the IDF of each title's words, without the common ones."""
    titles = [(article.title or article.text)[:_TITLE_CHARACTERS] for article in news.articles]
    found = Occurrences.find(titles)
    width = len(found.vocabulary)
    rows, words = np.divmod(np.unique(found.text.astype(np.int64) * width + found.word), width)
    shares = (np.bincount(words) / len(news))[words]
    kept = shares <= _COMMONEST_WORD
    rows, words, weights = rows[kept], words[kept], 1 - np.log(shares[kept])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), (rows, words)), shape=(len(news), width))
