"""A rough vector for each group from the encoder's input embeddings, a hundred times cheaper
than running it. These roughly agree across languages, which is enough to shortlist."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.inference.pooling import unit
from polywire.records import Floats, Indices
from polywire.text.matrices import Sparse, heaviest, of_rows, summed, vector_products

# Gists compare across languages only once each language's mean is gone, and that takes some
# groups to know. With fewer, a pair is given the likeness that is usual for a doubtful one.
_PRIOR_GROUPS = 5
_DOUBTFUL_LIKENESS = 0.25
_WORDS_AT_ONCE = 4096
_TINY = 1e-4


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
        vectors = unit(_summed_words(weights[:, used], [spellings[word] for word in used], encoder))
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


def _summed_words(weights: Sparse, words: list[str], encoder: Encoder) -> Floats:
    """`weights @ unit(V - V.mean(0))`, where a row of V is the unit sum of a word's pieces.

    V would take gigabytes, so the weights are carried over to the pieces, which are far fewer.
    """
    parts = [slice(start, start + _WORDS_AT_ONCE) for start in range(0, len(words), _WORDS_AT_ONCE)]
    split = partial(encoder.engine.tokenizer_for(words).encode_batch_fast, add_special_tokens=False)
    ids = [encoding.ids for part in parts for encoding in split(words[part])]
    pieces, piece = np.unique(np.fromiter(chain.from_iterable(ids), np.intp), return_inverse=True)
    word = np.repeat(np.arange(len(ids)), np.fromiter(map(len, ids), np.intp))
    spelling = summed(word, piece, 1, (len(ids), len(pieces)))
    table = encoder.engine.word_vectors(pieces)

    lengths = np.empty(len(words), np.float32)
    for part in parts:
        lengths[part] = np.linalg.norm(spelling[part] @ table, axis=1)
    spelling.data /= of_rows(np.maximum(lengths, _TINY), spelling)
    mean = spelling.sum(axis=0) @ table / max(len(words), 1)
    squares = (lengths > 0) - 2 * (spelling @ (table @ mean)) + mean @ mean
    weights = weights * np.where(squares > _TINY, np.maximum(squares, _TINY) ** -0.5, 0)
    return np.asarray((weights @ spelling) @ table - np.outer(weights.sum(axis=1), mean))
