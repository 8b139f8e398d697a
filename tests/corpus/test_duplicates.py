import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polywire.corpus.duplicates import Duplicates
from polywire.corpus.inspection import Rules, Texts, Verdict, inspect
from polywire.corpus.sketches import similarities, sketch

ALPHABETS = {
    "Latin": (0x61, 26, " "),
    "Cyrillic": (0x430, 32, " "),
    "Arabic": (0x628, 18, " "),
    "Devanagari": (0x915, 20, " "),
    "Ethiopic": (0x1200, 64, "፡"),
    "Tamil": (0xBAE, 8, " "),
    "Han": (0x4E00, 900, ""),
    "Thai": (0xE01, 40, ""),
}


def prose(seed, script="Latin", length=300):
    first, count, space = ALPHABETS[script]
    letters = np.random.default_rng(seed).integers(first, first + count, (length, 5))
    return space.join("".join(map(chr, word)) for word in letters)


def decided(*batches):
    duplicates = Duplicates()
    found = [inspect([Texts(texts, ["und"] * len(texts))], Rules()) for texts in batches]
    decisions = [duplicates.decide(pickle.loads(pickle.dumps(each))) for each in found]
    return [np.concatenate(part).tolist() for part in zip(*decisions, strict=True)]


@pytest.mark.parametrize("script", ALPHABETS)
def test_a_near_duplicate_is_found_in_a_later_batch_and_other_texts_are_not(script):
    text, other = prose(0, script), prose(1, script)
    half = len(text) // 2
    verdicts, originals = decided([other, text], [text[:-9], text[:half] + other[half:], text])
    assert verdicts == [0, 0, Verdict.NEAR_DUPLICATE, 0, Verdict.DUPLICATE]
    assert originals == [-1, -1, 1, -1, 1]


def test_signatures_estimate_jaccard_similarity():
    words = prose(0, length=1004).split()
    _, signatures = sketch([" ".join(words[:size]) for size in (1004, 504, 904)])
    assert similarities(signatures[[0, 0]], signatures[1:]) == pytest.approx([0.5, 0.9], abs=0.07)


def test_texts_too_short_for_a_shingle_are_not_all_alike():
    texts = ["Extraordinary parliamentary session", "Extraordinary parliamentary session ends"]
    assert decided([*texts, "Internationalisation postponed"])[0] == [0, 0, 0]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 8, 590, 596, 600])), max_size=25),
    st.lists(st.integers(0, 25), max_size=6),
)
def test_batching_changes_nothing(rows, cuts):
    texts = [prose(seed, length=100)[:size] for seed, size in rows]
    batches = [texts[start:end] for start, end in pairwise([0, *sorted(cuts), 25])]
    assert decided(*batches) == decided(texts)
