"""Recent stories, laid out so that choosing among tens of thousands takes milliseconds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polywire.inference.pooling import unit
from polywire.recommend.lists import Flags, Lists
from polywire.recommend.topics import principal_axes
from polywire.records import Floats, Indices

# Enough to find the few hundred stories that the ranker then reads in full.
_SKETCH_WIDTH = 128


@dataclass(frozen=True)
class Labels:
    """A name for each article, as a number."""

    numbers: Indices
    names: dict[str, int]

    @classmethod
    def of(cls, labels: list[str]) -> "Labels":
        names: dict[str, int] = {}
        return cls(np.array([names.setdefault(label, len(names)) for label in labels]), names)

    def are(self, wanted: tuple[str, ...]) -> Flags:
        chosen = np.zeros(len(self.names), bool)
        chosen[[self.names[name] for name in wanted if name in self.names]] = True
        return chosen[self.numbers]


@dataclass(frozen=True)
class Pool:
    members: Lists
    """Each story's articles, which lie side by side, the best to show first."""
    languages: Labels
    sources: Labels
    vectors: Floats
    """Each story's: the mean of its articles' centred vectors, at unit length."""
    axes: Floats
    sketches: Floats
    """`vectors` along `axes`, a story a column."""
    ages: NDArray[np.float64]
    """Seconds from each story's latest article to the newest of all."""
    coverage: Floats
    """Each story's independent sources, weighted by how fresh their reports are."""
    crowding: Floats
    """The log of how many stories share a story's first source."""

    @classmethod
    def of(
        cls,
        sizes: Indices,
        vectors: Floats,
        seconds: Indices,
        languages: Labels,
        sources: Labels,
        coverage: Floats,
    ) -> "Pool":
        """`sizes` and `coverage` have an entry for each story, the others for each article."""
        members = Lists.from_lengths(np.arange(len(vectors)), sizes)
        ones = np.ones(len(vectors), np.float32)
        centroids = unit(sparse.csr_array((ones, members.flat, members.offsets)) @ vectors)
        axes = principal_axes(centroids, _SKETCH_WIDTH)
        ages = seconds.max() - np.maximum.reduceat(seconds, members.starts)
        firsts = sources.numbers[members.starts]
        crowding = np.log(np.bincount(firsts)[firsts], dtype=np.float32)
        sketches = axes.T @ centroids.T
        return cls(
            members, languages, sources, centroids, axes, sketches, ages * 1.0, coverage, crowding
        )

    def __len__(self) -> int:
        return len(self.members)

    def holding(self, articles: Flags) -> Flags:
        """Which stories hold one of these articles."""
        found = np.zeros(len(self), bool)
        found[self.members.owners[articles]] = True
        return found
