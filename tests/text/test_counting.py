"""Words, their counts, and the sparse arithmetic on them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from polywire.text import matrices
from polywire.text.copies import page_key
from polywire.text.counts import Occurrences
from polywire.text.minhash import Shingles
from polywire.text.names import skeletons
from polywire.text.terms import words

LETTERS = "aZé1,. -Жёा्कि東京はกาر\u064e\u200c\n😀"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Straße 1,200 KM", ["strasse", "1200", "km"]),
        ("東京都", ["東京", "京都"]),
        ("हिन्दी समाचार", ["हिन्दी", "समाचार"]),
        ("٢٠٢٦", ["2026"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@given(st.lists(st.text(LETTERS, max_size=30), min_size=1, max_size=6))
def test_many_texts_at_once_give_the_words_of_each(texts):
    found = Occurrences.find(texts)
    for number, text in enumerate(texts):
        assert [found.vocabulary[word] for word in found.word[found.text == number]] == words(text)


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_row_products_equal_the_dense_ones(seed, density):
    random = np.random.default_rng(seed)
    dense = random.random((8, 60), np.float32)
    dense *= random.random((8, 60)) < density * random.random((8, 1)) ** 3
    first, second = random.integers(0, 8, (2, 20))
    matrix, terms = sparse.csr_array(dense), dense[first] * dense[second]
    whole = matrices.row_products(matrix, first, second)
    np.testing.assert_allclose(whole, terms.sum(axis=1), atol=1e-5)
    lesser = matrices.products_but_largest(matrix, first, second)
    np.testing.assert_allclose(lesser, terms.sum(axis=1) - terms.max(axis=1), atol=1e-5)
    fifth = np.sort(dense, axis=1)[:, [-5]]
    np.testing.assert_array_equal(matrices.heaviest(matrix, 5).toarray(), dense * (dense >= fifth))


def test_a_near_copy_shares_a_band_and_another_text_does_not():
    text = [f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(100)]
    texts = [" ".join(each) for each in (text, [*text[:97], "end"], text[::-1])]
    shingles = Shingles(Occurrences.find(texts))
    bands = shingles.bands()
    assert (bands[:, 0] == bands[:, 1]).any()
    assert not (bands[:, 0] == bands[:, 2]).any()
    assert shingles.jaccard(np.array([0, 0]), np.array([1, 2])) == pytest.approx([95 / 99, 0])


@pytest.mark.parametrize(
    "names", [("Koeman", "Куман"), ("Trump", "ترامب"), ("Zelensky", "Зеленский")]
)
def test_a_name_is_recognised_in_another_script(names):
    one, other, unrelated = skeletons([*names, "Macron"])
    assert one == other != unrelated


def test_addresses_of_one_page():
    key = page_key("https://www.example.org/a/?utm_source=x&id=1")
    assert key == page_key("http://example.org/a?id=1") != page_key("http://example.org/a?id=2")
    assert page_key("https://example.org/") == ""
