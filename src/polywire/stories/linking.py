"""From articles to stories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.records import Article, Floats, Indices
from polywire.stories.encoding import story_text
from polywire.stories.linkage import average_linkage


@dataclass(frozen=True)
class Linking:
    story: Indices
    duplicate_of: Indices
    match: Floats


def link_stories(
    articles: Sequence[Article],
    encoder: Encoder,
    *,
    vectors: Floats | None = None,
    known: Indices | None = None,
    breadth: float = 0.0,
) -> Linking:
    if vectors is None:
        vectors = encoder.encode([story_text(article) for article in articles])
    vectors = centre(vectors, [article.lang for article in articles], encoder)
    rows = np.arange(len(articles))
    start = rows if known is None else np.where(known < 0, -1 - rows, known)
    group = np.unique(start, return_inverse=True)[1]
    sizes = np.bincount(group).astype(np.float32)
    threshold = 0.45 - 0.1 * breadth

    def totals(cluster: Indices, left: Indices, right: Indices) -> Floats:
        sums = np.zeros((len(sizes), vectors.shape[1]), dtype=np.float32)
        np.add.at(sums, cluster[group], vectors)
        size = np.bincount(cluster, sizes, len(sizes))
        return np.asarray((sums[left] * sums[right]).sum(1) - threshold * size[left] * size[right])

    first, second = np.nonzero(vectors @ vectors.T > threshold)
    story = average_linkage(sizes, group[first], group[second], totals)[group]
    return Linking(story, np.full(len(rows), -1), np.ones(len(rows), dtype=np.float32))
