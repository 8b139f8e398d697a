"""A rough vector for each group from the encoder's input embeddings, a hundred times cheaper
than running it. These roughly agree across languages, which is enough to shortlist."""

from dataclasses import dataclass

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.inference.pooling import unit
from polywire.records import Floats, Indices
from polywire.text.matrices import Sparse, heaviest, summed, vector_products

# Gists compare across languages only once each language's mean is gone, and that takes some
# groups to know. With fewer, a pair is given the likeness that is usual for a doubtful one.
_PRIOR_GROUPS = 5
_DOUBTFUL_LIKENESS = 0.25


@dataclass(frozen=True)
class Gists:
    vectors: Floats
    reliability: Floats

    @classmethod
    def of(
        cls, words: Sparse, spellings: list[str], language: Indices, encoder: Encoder, count: int
    ) -> "Gists":
        """The weighted mean of each row's `count` heaviest words, less its language's mean."""
        weights = heaviest(words[:, : len(spellings)], count)
        used = np.unique(weights.indices)
        vectors = unit(
            weights[:, used] @ _word_vectors([spellings[word] for word in used], encoder)
        )
        sizes = np.bincount(language)
        for code, size in enumerate(sizes):
            members = language == code
            vectors[members] -= vectors[members].sum(axis=0) / (size + _PRIOR_GROUPS)
        reliability = (sizes - 1) / (sizes + _PRIOR_GROUPS)
        return cls(unit(vectors), reliability[language].astype(np.float32))

    def likeness(self, first: Indices, second: Indices) -> Floats:
        trust = self.reliability[first] * self.reliability[second]
        cosine = vector_products(self.vectors, first, second)
        return np.asarray(trust * cosine + (1 - trust) * _DOUBTFUL_LIKENESS)


def _word_vectors(words: list[str], encoder: Encoder) -> Floats:
    split = encoder.engine.tokenizer.encode_batch_fast(words, add_special_tokens=False)
    ids = [encoding.ids for encoding in split]
    pieces, piece = np.unique(np.array([i for word in ids for i in word], int), return_inverse=True)
    word = np.repeat(np.arange(len(words)), [len(word) for word in ids])
    spelling = summed(word, piece, 1, (len(words), len(pieces)))
    vectors = unit(spelling @ encoder.engine.word_vectors(pieces))
    return unit(vectors - vectors.sum(axis=0) / max(len(vectors), 1))
