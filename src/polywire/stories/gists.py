"""A rough vector for each group from the encoder's input embeddings, a hundred times cheaper
than running it. These roughly agree across languages, which is enough to shortlist."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.inference.pooling import unit
from polywire.records import Floats, Indices
from polywire.text.matrices import Sparse, heaviest, summed, vector_products

# Gists compare across languages only once each language's mean is gone, and that takes some
# groups to know. With fewer, a pair is given the likeness that is usual for a doubtful one.
_PRIOR_GROUPS = 5
_DOUBTFUL_LIKENESS = 0.25
_WORDS_AT_ONCE = 4096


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
    width = encoder.engine.manifest["config"]["hidden_size"]
    vectors = np.empty((len(words), width), dtype=np.float32)
    parts = [slice(start, start + _WORDS_AT_ONCE) for start in range(0, len(words), _WORDS_AT_ONCE)]
    tokenizer = encoder.engine.tokenizer_for(words)
    for part in parts:
        split = tokenizer.encode_batch_fast(words[part], add_special_tokens=False)
        ids = [encoding.ids for encoding in split]
        pieces, piece = np.unique(np.fromiter(chain(*ids), np.intp), return_inverse=True)
        word = np.repeat(np.arange(len(ids)), [len(word) for word in ids])
        spelling = summed(word, piece, 1, (len(ids), len(pieces)))
        vectors[part] = unit(spelling @ encoder.engine.word_vectors(pieces))
    mean = vectors.sum(axis=0) / max(len(vectors), 1)
    for part in parts:
        vectors[part] = unit(vectors[part] - mean)
    return vectors
