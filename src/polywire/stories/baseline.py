"""The published baseline: embeddings and average linkage, with nothing else."""

from collections.abc import Sequence

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.records import Article, Floats, Indices
from polywire.stories import neighbours
from polywire.stories.encoding import story_text
from polywire.stories.linkage import average_linkage, involved
from polywire.stories.linking import Linking, biggest_first, shift_for
from polywire.text.matrices import numbered, summed, vector_products

# The best cosine for LaBSE on parts of allsides-train. Breadth moves it by up to a quarter.
_THRESHOLD = 0.65
_COSINE_A_LOG_ODDS = 0.1
_CANDIDATES = 30


def link_by_embedding(
    articles: Sequence[Article], encoder: Encoder, *, breadth: float = 0.0
) -> Linking:
    """Only equal texts count as copies, and `match` is the mean cosine to the rest of the story."""
    threshold = _THRESHOLD - _COSINE_A_LOG_ODDS * shift_for(breadth)
    if not articles:
        return Linking.of_nothing()
    texts = [story_text(article) for article in articles]
    text = numbered(texts)
    firsts = np.unique(text, return_index=True)[1]
    vectors = encoder.encode([texts[row] for row in firsts])

    def sums_of(members: Indices, cluster: Indices) -> Floats:
        return np.asarray(summed(cluster, members, 1, (cluster.max() + 1, len(vectors))) @ vectors)

    def totals(cluster: Indices, left: Indices, right: Indices) -> Floats:
        members, group, first, second = involved(cluster, left, right)
        size = np.bincount(group).astype(np.float32)
        products = vector_products(sums_of(members, group), first, second)
        return products - threshold * size[first] * size[second]

    places, cosines = neighbours.by_vectors(vectors, vectors, _CANDIDATES)
    rows, ranks = np.nonzero(cosines > threshold)
    story = average_linkage(np.ones(len(vectors)), (rows, places[rows, ranks]), totals)
    others = np.bincount(story)[story] - 1
    with_all = np.vecdot(vectors, sums_of(np.arange(len(story)), story)[story])
    match = np.where(others, (with_all - 1) / np.maximum(others, 1), 1).clip(0, 1)
    duplicate_of = np.where(firsts[text] == np.arange(len(text)), -1, firsts[text])
    return Linking(biggest_first(story[text]), duplicate_of, match[text].astype(np.float32))
