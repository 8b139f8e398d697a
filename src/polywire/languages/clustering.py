"""Clusters of languages by average linkage on cosine distance, and their centroids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from polywire.errors import InputError
from polywire.languages.svcca import Matrix

# Each cluster costs a labelled set, so a large k is never the one wanted.
_MOST_CLUSTERS_TRIED = 10


@dataclass(frozen=True, slots=True)
class Cluster:
    members: tuple[str, ...]
    """Most central first."""
    centroid: str | None
    """The most central member that has data, if any has."""


@dataclass(frozen=True)
class Clustering:
    languages: tuple[str, ...]
    vectors: Matrix
    clusters: tuple[Cluster, ...]
    """Largest first."""
    silhouettes: dict[int, float]
    """For each number of clusters that was tried, from -1 to 1."""
    linkage: Matrix
    """The dendrogram, in SciPy's format."""


def cluster(
    languages: Sequence[str],
    vectors: Matrix,
    k: int | None = None,
    with_data: Collection[str] | None = None,
) -> Clustering:
    """`k` clusters; by default, the number with the best mean silhouette."""
    count = len(languages)
    if count < 2:
        raise InputError("clustering needs at least two different languages")
    if k is not None and not 1 <= k <= count:
        raise InputError(f"{count} languages make 1 to {count} clusters, not {k}")
    condensed = pdist(vectors, "cosine").clip(min=0)
    linkage, distances = hierarchy.linkage(condensed, "average"), squareform(condensed)

    def cut(clusters: int) -> Matrix:
        return np.asarray(hierarchy.cut_tree(linkage, clusters)[:, 0])

    tried = range(2, min(count - 1, _MOST_CLUSTERS_TRIED) + 1)
    silhouettes = {each: silhouette(distances, cut(each)) for each in tried}
    labels = cut(k or max(silhouettes, key=silhouettes.__getitem__, default=1))
    clusters = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        # Rounded, so that a tie goes by the order of the languages and not by the last bit.
        summed = distances[np.ix_(rows, rows)].sum(axis=1).round(9)
        members = tuple(languages[row] for row in rows[np.argsort(summed, kind="stable")])
        usable = (lang for lang in members if with_data is None or lang in with_data)
        clusters.append(Cluster(members, next(usable, None)))
    clusters.sort(key=lambda each: -len(each.members))
    return Clustering(tuple(languages), vectors, tuple(clusters), silhouettes, linkage)


def silhouette(distances: Matrix, labels: Matrix) -> float:
    """Rousseeuw's: how much nearer the members are to their own cluster than to the next."""
    members = labels[:, None] == np.unique(labels)
    sums, sizes = distances @ members, members.sum(axis=0)
    others = members @ sizes - 1
    own = sums[members] / np.maximum(others, 1)
    nearest = np.where(members, np.inf, sums / sizes).min(axis=1)
    widths = (nearest - own) / np.maximum(np.maximum(own, nearest), 1e-12)
    return float(np.where(others > 0, widths, 0).mean())
