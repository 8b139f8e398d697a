"""How much a term says about an article: more the rarer it is in its language and its source."""

import numpy as np
from scipy import sparse

from polywire.records import Floats, Indices
from polywire.text.commonness import share_of_articles
from polywire.text.matrices import Sparse, numbered, of_rows, summed, unit_rows

# What is known of a language counts as this many articles beside the input's own.
_PRIOR_ARTICLES = 300
_RARITY_POWER = 0.8
# A source's habits are doubted until it has a few articles.
_HABIT_ARTICLES = 4


def expected_shares(counts: Sparse, vocabulary: list[str], languages: list[str]) -> Sparse:
    """[languages, words]: the prior share of articles with each word that a language uses here."""
    shares = _by_kind(counts, numbered(languages))
    for number, code in enumerate(dict.fromkeys(languages)):
        entries = slice(*shares.indptr[number : number + 2])
        used = [vocabulary[word] for word in shares.indices[entries].tolist()]
        shares.data[entries] = share_of_articles(used, code)
    return shares


class TermCounts:
    """Articles by terms, to be weighted by TF-IDF."""

    def __init__(self, counts: Sparse, expected: Sparse, language: Indices) -> None:
        counts.sort_indices()
        self._counts, self._language = counts, language
        self._prior = np.minimum(self._of_entries(expected, language), 0.999)
        self.is_filled = np.diff(counts.indptr) > 0

    def weighted_by_prior(self) -> Sparse:
        return self._unit(self._prior, 1)

    def weighted(self, source: Indices, trust: float) -> Sparse:
        """`trust` is how far the input's own frequencies count, from 0 to 1."""
        holding, among = self._peers(self._language)
        share = trust * holding + _PRIOR_ARTICLES * self._prior
        share /= trust * among + _PRIOR_ARTICLES
        unusual: Floats | float = 1
        if source.max(initial=-1) >= 0:
            # A term that one source puts in every article is a byline or a notice.
            in_source, of_source = self._peers(source + 1)
            habit = (in_source - 1) / (of_source - 1 + _HABIT_ARTICLES) - holding / among
            unusual = 1 - np.maximum(habit, 0) * of_rows(source >= 0, self._counts)
        rows = self._unit(share, unusual)
        # Among many events, a term that nearly every article has is their subject, however rare.
        rows.data *= 1 - trust * ((holding - 1) / (among - 1 + _HABIT_ARTICLES)) ** 2
        return rows

    def _unit(self, share: Floats, factor: Floats | float) -> Sparse:
        counts = self._counts
        data = np.sqrt(counts.data) * (-np.log(share)) ** _RARITY_POWER * factor
        entries = data.astype(np.float32), counts.indices, counts.indptr
        return unit_rows(sparse.csr_array(entries, counts.shape))

    def _peers(self, kind: Indices) -> tuple[Floats, Floats]:
        """For each entry: how many articles of its article's kind hold the term, of how many."""
        among = of_rows(np.bincount(kind).astype(np.float32)[kind], self._counts)
        return self._of_entries(_by_kind(self._counts, kind), kind), among

    def _of_entries(self, by_kind: Sparse, kind: Indices) -> Floats:
        by_kind.sum_duplicates()
        rows, columns = of_rows(kind.astype(np.int32), self._counts), self._counts.indices
        return np.asarray(by_kind[rows, columns] if len(rows) else [], dtype=np.float32)


def _by_kind(counts: Sparse, kind: Indices) -> Sparse:
    """[kinds, terms]: how many articles of each kind hold each term."""
    members = summed(kind, np.arange(len(kind)), 1, (int(kind.max()) + 1, len(kind)))
    ones = np.ones(counts.nnz, dtype=np.float32)
    return members @ sparse.csr_array((ones, counts.indices, counts.indptr), counts.shape)
