import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polywire.corpus.word_hashes import hash_words


def hashes(*texts):
    found = hash_words(texts)
    return [found.word[found.text == row].tolist() for row in range(len(texts))]


def test_case_punctuation_and_optional_marks_change_nothing():
    first, second = hashes("Ёлка, STRA\u00adSSE… كَتَبَ ２!", "елка strasse كتب 2")
    assert first == second
    assert len(set(first)) == 4


def test_anagrams_differ_and_vowel_signs_stay_in_their_word():
    assert len(set(hashes("stop pots tops भारत भरत")[0])) == 5


def test_each_character_of_an_unspaced_script_is_a_word():
    assert hashes("苹果iPhone发布") == hashes("苹 果 iphone 发 布")


@given(st.lists(st.text(st.sampled_from("ab ,中ก\u00ad\u064bя\0"), max_size=12), max_size=6))
def test_a_text_hashes_alike_in_any_batch(texts):
    assert hashes(*texts) == [hashes(text)[0] for text in texts]
    assert np.all(np.diff(hash_words(texts).text) >= 0)
