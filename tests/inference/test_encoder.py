import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Encoder
from polywire.errors import InputError, ModelError
from polywire.inference.merging import merge_counts
from polywire.inference.probes import probe_texts
from tests.tiny_models import write_bert


@pytest.fixture(scope="module", params=[False, True], ids=["exact", "fast"])
def encoder(request, tiny_model):
    return Encoder(tiny_model, fast=request.param)


def test_a_vector_does_not_depend_on_its_batch(encoder):
    texts = [*probe_texts(), *(f"storm {word} ferry port " * 9 for word in "abcdefgh")]
    alone = np.vstack([encoder.encode([text]) for text in texts])
    np.testing.assert_allclose(encoder.encode(texts), alone, atol=1e-6)


def test_threads_may_share_an_encoder(encoder):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(encoder.encode, [probe_texts()] * 4))
    assert all(np.array_equal(result, results[0]) for result in results)


@given(st.lists(st.text(st.characters(), max_size=40), max_size=4))
def test_any_text_gets_a_unit_vector(encoder, texts):
    vectors = encoder.encode(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), 64), np.float32)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_a_text_is_read_past_long_white_space(encoder):
    spaced, plain = encoder.encode(["ferry" + " " * 20_000 + "storm", "ferry storm"])
    np.testing.assert_allclose(spaced, plain)


@pytest.mark.parametrize("texts", ["one string", ["a text", None]])
def test_what_is_not_a_list_of_texts_is_refused(encoder, texts):
    with pytest.raises(InputError):
        encoder.encode(texts)


def test_the_fingerprint_follows_the_vectors_and_not_the_folder(tiny_model, tmp_path):
    same = Encoder(shutil.copytree(tiny_model, tmp_path / "copy"))
    others = [
        Encoder(tiny_model, fast=True),
        Encoder(tiny_model, max_tokens=16),
        Encoder(tiny_model, pooling="cls"),
        Encoder(tiny_model, precision="float32"),
        Encoder(write_bert(tmp_path / "other", seed=1)),
    ]
    assert same.fingerprint == Encoder(tiny_model).fingerprint
    assert len({each.fingerprint for each in [same, *others]}) == 1 + len(others)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"precision": "int4"}, "precision"), ({"device": "tpu"}, "cpu or cuda")],
)
def test_an_unknown_option_is_named(tiny_model, options, cause):
    with pytest.raises(ModelError, match=cause):
        Encoder(tiny_model, **options)


@given(st.integers(2, 512), st.integers(1, 24))
def test_merging_never_removes_more_than_half_and_spares_short_texts(length, layers):
    left = length
    for count in merge_counts(length, layers):
        assert 0 <= count <= left // 2
        left -= count
    assert left >= min(length, 12)
