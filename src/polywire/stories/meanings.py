"""What the encoder says about the groups that it has read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polywire.records import Floats, Indices
from polywire.stories import neighbours
from polywire.stories.calibration import Calibration
from polywire.stories.gists import Gists
from polywire.stories.linkage import distinct_pairs
from polywire.text.matrices import vector_products

_CANDIDATES = 3
# In each language, a group's nearest two may be its own story. The next five are its crowd.
_CROWD = slice(2, 7)
_CANDIDATE_FLOOR = 0.12


@dataclass(frozen=True)
class Meanings:
    encoded: NDArray[np.bool_]
    vectors: Floats
    """Centred, and zero for a group that is not encoded."""
    gists: Gists
    calibration: Calibration
    crowding: Floats
    """[groups, languages]: the cosine to that language's near but unrelated groups."""
    pairs: tuple[Indices, Indices]
    """Each encoded group with its nearest in every language."""

    @classmethod
    def of(
        cls, vectors: Floats, gists: Gists, language: Indices, calibration: Calibration
    ) -> "Meanings":
        encoded = np.any(vectors, axis=1)
        rows = np.flatnonzero(encoded)
        crowding = np.zeros((len(vectors), int(language.max()) + 1), dtype=np.float32)
        pairs = [np.zeros((2, 0), dtype=np.intp)]
        queries = vectors[rows]
        for code in np.unique(language[rows]):
            is_own = language[rows] == code
            places, products = neighbours.by_vectors(queries, queries[is_own], _CROWD.stop + 1)
            cosines = np.zeros((len(rows), _CROWD.stop + 1), dtype=np.float32)
            cosines[:, : places.shape[1]] = calibration.apply(products)
            # In its own language a group finds itself first.
            others = np.where(is_own[:, None], cosines[:, 1:], cosines[:, :-1])
            crowding[rows, code] = others[:, _CROWD].mean(axis=1)
            wanted = np.arange(cosines.shape[1]) < (_CANDIDATES + is_own)[:, None]
            query, rank = np.nonzero(wanted & (cosines > _CANDIDATE_FLOOR))
            pairs.append(np.stack([rows[query], rows[is_own][places[query, rank]]]))
        return cls(
            encoded, vectors, gists, calibration, crowding, distinct_pairs(*np.hstack(pairs))
        )

    def cosine(self, first: Indices, second: Indices) -> Floats:
        return self.calibration.apply(vector_products(self.vectors, first, second))
