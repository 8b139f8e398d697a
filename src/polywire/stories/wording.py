"""Articles as weighted terms: their words, their headline's words, their names and numbers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from polywire.records import Floats, Indices
from polywire.stories.rarity import TermCounts, expected_shares
from polywire.text.counts import Occurrences
from polywire.text.matrices import Sparse, numbered, summed, unit_rows
from polywire.text.names import skeletons
from polywire.text.terms import is_unspaced

# Cutting words short is a stemmer for every language, and measured better than whole words or
# character 4-grams.
_STEM_LETTERS = 6
_TITLE_WEIGHT = 1.6
# News puts what happened first: a word this far in counts half.
_HALF_WEIGHT_AT = 100
_UNTITLED_HEADLINE_WORDS = 14
_LEAD_WORDS, _LEAD_WEIGHT = 50, 0.15
# A name is capitalised and not too common or, in a script without capitals, rare.
_COMMON_SHARE, _RARE_SHARE = 0.2, 0.002
# What every headline names is the input's subject. However rare elsewhere, it counts as a word
# that this share of all articles have, or five events of one firm would pass for one.
_NEARLY_ALL, _FEWEST_HEADLINES, _SUBJECT_SHARE = 0.9, 3, 0.03
# The shares of the text, its headline, its names and its numbers in the cosine of two articles.
_SHARES = (0.55, 0.27, 0.15, 0.03)
_SHARES_ACROSS_LANGUAGES = (0.65, 0.35)
# The mean cosine of real articles on one company was under the first, on one event over the second.
_MEAN_COSINE = (0.26, 0.36)
# The same without the commonest term. In short headlines, one rare name makes a high cosine alone.
_MEAN_COSINE_OF_THE_REST = (0.08, 0.14)


@dataclass(frozen=True)
class Wording:
    words: Sparse
    """Unit rows that compare articles in one language. The first columns are the text's stems."""
    marks: Sparse
    """Names and numbers, which survive translation."""
    spellings: list[str]
    """The usual word for each stem."""
    variety: float
    """From 1 for many events to 0 for one, where what all articles share is the news itself."""

    @classmethod
    def of(
        cls, found: Occurrences, title_lengths: Indices, languages: list[str], source: Indices
    ) -> "Wording":
        """`source` numbers the articles' sources, with -1 for none."""
        counted = (_counts(batch, title_lengths[rows]) for rows, batch in found.batches())
        text, headline = (sparse.vstack(each, "csr") for each in zip(*counted, strict=True))
        language, vocabulary = numbered(languages), found.vocabulary
        expected = expected_shares(text, vocabulary, languages)
        subject = _subject(headline, found.spellings)
        is_subject = np.isin(expected.indices, subject)
        expected.data[is_subject] = np.maximum(expected.data[is_subject], _SUBJECT_SHARE)
        stem = numbered(word if word[0].isdigit() else word[:_STEM_LETTERS] for word in vocabulary)
        figures = np.flatnonzero([word[0].isdigit() for word in vocabulary])

        def terms(counts: Sparse, words: Indices, term: Indices) -> TermCounts:
            mapping = summed(words, term, 1, (len(vocabulary), int(term.max(initial=0)) + 1))
            return TermCounts(counts @ mapping, expected @ mapping, language)

        parts = [
            terms(text, np.arange(len(stem)), stem),
            terms(headline, np.arange(len(stem)), stem),
            terms(text, *_names(found.spellings, expected, subject)),
            terms(text, figures, np.arange(len(figures))),
        ]
        del text, headline
        variety = _variety(parts, language)
        weighted = [part.weighted(source, variety) for part in parts]
        del parts
        return cls(
            unit_rows(_joined(weighted, _SHARES)),
            _joined(weighted[2:], _SHARES_ACROSS_LANGUAGES),
            [found.spellings[word] for word in np.unique(stem, return_index=True)[1]],
            variety,
        )


def _counts(found: Occurrences, title_lengths: Indices) -> tuple[Sparse, Sparse]:
    """[articles, words]: the whole text, and the headline with a little of the lead."""
    shape = found.texts, len(found.vocabulary)
    position, title_length = found.position, title_lengths[found.text]
    weight = np.where(position < title_length, _TITLE_WEIGHT, 1 / (1 + position / _HALF_WEIGHT_AT))
    early = position < _LEAD_WORDS
    in_headline = position < np.where(title_length, title_length, _UNTITLED_HEADLINE_WORDS)
    return (
        summed(found.text, found.word, weight, shape),
        summed(found.text[early], found.word[early], in_headline[early] + _LEAD_WEIGHT, shape),
    )


def _subject(headline: Sparse, spellings: list[str]) -> Indices:
    """The names in nearly every headline, if there are enough headlines to tell."""
    count = headline.shape[0]
    holding = np.bincount(headline.indices[headline.data > 1], minlength=len(spellings))
    usual = np.flatnonzero(holding >= max(_NEARLY_ALL * count, _FEWEST_HEADLINES))
    return usual[[not (spellings[w].islower() or spellings[w][0].isdigit()) for w in usual]]


def _names(spellings: list[str], expected: Sparse, subject: Indices) -> tuple[Indices, Indices]:
    """The words that look like names, and a number for each one's skeleton."""
    shares: Floats = np.zeros(len(spellings), dtype=np.float32)
    np.maximum.at(shares, expected.indices, expected.data)
    shares[subject] = 1  # Or it would be all the names of a headline that has no other.
    words = [
        number
        for number, (word, share) in enumerate(zip(spellings, shares.tolist(), strict=True))
        if not word.islower()
        and not word[0].isdigit()
        and share < (_COMMON_SHARE if word[0].isupper() else _RARE_SHARE)
        and not is_unspaced(word)
    ]
    keys = skeletons([spellings[word] for word in words])
    kept = [place for place, key in enumerate(keys) if len(key) > 1]
    return np.array(words, dtype=np.intp)[kept], numbered(keys[place] for place in kept)


def _joined(parts: list[Sparse], shares: tuple[float, ...]) -> Sparse:
    scaled = [part * np.float32(share**0.5) for part, share in zip(parts, shares, strict=True)]
    return sparse.hstack(scaled, format="csr")


def _variety(parts: list[TermCounts], language: Indices) -> float:
    """By the mean cosine over all pairs of articles that share a language."""
    sizes = np.bincount(language)
    members = summed(language, np.arange(len(language)), 1, (len(sizes), len(language)))
    filled = sum(share * part.is_filled for share, part in zip(_SHARES, parts, strict=True))
    members = members * (1 / np.sqrt(np.maximum(filled, 1e-9))).astype(np.float32)
    whole = rest = 0.0
    for share, part in zip(_SHARES, parts, strict=True):
        rows = part.weighted_by_prior()
        if rows.nnz:
            by_term = (members @ rows).power(2) - members.power(2) @ rows.power(2)
            whole += share * by_term.sum()
            rest += share * (by_term.sum() - by_term.max(axis=1).sum())
    pairs = max((sizes * (sizes - 1)).sum(), 1)
    return max(
        float(np.interp(whole / pairs, _MEAN_COSINE, [1, 0])),
        float(np.interp(rest / pairs, _MEAN_COSINE_OF_THE_REST, [1, 0])),
    )
