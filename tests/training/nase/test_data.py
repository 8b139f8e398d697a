from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("torch", reason="needs the train extra")

from polywire.errors import InputError
from polywire.training.nase.alignment import align
from polywire.training.nase.corpus import Corpus, load_corpus
from polywire.training.nase.noise import delete_words
from polywire.training.nase.sampling import Sampler
from polywire.training.nase.validation import text_scores


@pytest.mark.parametrize("unit", ["bridge ", "市议会决定", "สภาเมืองปิดสะพาน", "ድልድይ፡", "ស្ពានចាស់"])
def test_noise_deletes_three_fifths_in_any_script(unit):
    text = unit * 400
    assert len(delete_words(text, np.random.default_rng(0))) / len(text) == pytest.approx(0.4, 0.15)


@given(st.text(st.sampled_from("ab 中ก้፡"), min_size=1).filter(str.strip), st.integers(0, 99))
def test_noise_keeps_something_in_order(text, seed):
    left, rest = delete_words(text, np.random.default_rng(seed)), iter(text)
    assert left
    assert all(character in rest for character in left)


def test_languages_are_drawn_by_the_cube_root_of_their_size():
    corpus = Corpus({"en": ["en"] * 8000, "lg": ["lg"] * 1000})
    batches = Sampler(corpus, ["dae"], 4).epoch(np.random.default_rng(0))
    drawn = Counter(batch.targets[0] for batch in batches)
    assert drawn["en"] / drawn["lg"] == pytest.approx(2, 0.1)


def test_a_mixed_stage_draws_both_tasks_and_both_directions(cipher):
    batches = list(
        Sampler(Corpus(bitexts=[cipher]), ["dae", "mt"], 4).epoch(np.random.default_rng(0))
    )
    pairs = {p for b in batches if b.task == "mt" for p in zip(b.inputs, b.targets, strict=True)}
    forward, backward = set(cipher.pairs), {pair[::-1] for pair in cipher.pairs}
    assert pairs <= forward | backward
    assert pairs & forward
    assert pairs & backward
    assert {batch.task for batch in batches} == {"dae", "mt"}


def test_no_held_out_text_is_trained_on(cipher):
    corpus = Corpus({"lg": [second for _, second in cipher.pairs]}, [cipher])
    held_out = corpus.held_out()
    assert len(held_out.bitexts[0].pairs) == 19
    assert set(held_out.everything()).isdisjoint(corpus.without(held_out).everything())
    with pytest.raises(InputError, match="needs 20 sentences"):
        Corpus({"en": ["One.", "Two."]}).held_out()


def test_single_words_cannot_be_validated():
    with pytest.raises(InputError, match="two or more words"):
        text_scores(["bridge", "river"], pytest.fail)


def test_articles_become_sentences():
    rows = [{"title": "Bridge shut", "text": "It is old. It will be mended.", "lang": "en"}]
    assert load_corpus(rows).texts == {"en": ["Bridge shut", "It is old.", "It will be mended."]}


def test_alignment_finds_translations_in_any_order():
    random = np.random.default_rng(0)
    sources = [random.choice(30, 5, replace=False) for _ in range(150)]
    counts = align([*sources, []], [*(random.permutation(text + 7) for text in sources), [1]])
    assert counts.argmax(axis=1).tolist() == list(range(7, 37))
