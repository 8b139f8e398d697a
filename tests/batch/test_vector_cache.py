import numpy as np
import pytest

from polywire import Encoder
from polywire.batch import vector_cache
from polywire.batch.vector_cache import cached_vectors


@pytest.fixture
def encoder(tiny_model, tmp_path, monkeypatch):
    """Notes in `seen` what it is asked to encode."""
    monkeypatch.setattr(vector_cache, "cache_folder", lambda: tmp_path)
    watched = Encoder(tiny_model)
    watched.seen, encode = [], watched.encode
    watched.encode = lambda texts, prompt: watched.seen.extend(texts) or encode(texts)
    return watched


def test_each_text_is_encoded_once(encoder, tiny_model):
    cached_vectors(encoder, ["rain", "vote", "rain"])
    texts = ["port", "vote", "", "rain"]
    assert np.array_equal(cached_vectors(encoder, texts), Encoder(tiny_model).encode(texts))
    assert sorted(encoder.seen) == ["", "port", "rain", "vote"]
    assert cached_vectors(encoder, []).shape == (0, 64)


def test_another_encoder_has_its_own_vectors(encoder, tiny_model):
    other = Encoder(tiny_model, pooling="cls")
    cached_vectors(encoder, ["rain"])
    assert np.array_equal(cached_vectors(other, ["rain"]), other.encode(["rain"]))


@pytest.mark.parametrize("suffix", [".npy", ".keys"])
def test_a_damaged_segment_is_passed_over(encoder, tmp_path, suffix):
    first = cached_vectors(encoder, ["rain", "vote"])
    [path] = tmp_path.rglob(f"*{suffix}")
    path.write_bytes(path.read_bytes()[:-9])
    assert np.array_equal(cached_vectors(encoder, ["rain", "vote"]), first)


def test_the_cache_stays_within_its_size(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "MOST_BYTES", 9 * 2**20)
    for text in "abcde":
        cached_vectors(encoder, [text])
    assert len(list(tmp_path.rglob("*.npy"))) == len(list(tmp_path.rglob("*.keys"))) == 2


def test_a_cache_that_cannot_be_written_only_warns(encoder, tmp_path, caplog):
    (tmp_path / "vectors").write_text("not a folder")
    assert cached_vectors(encoder, ["rain"]).shape == (1, 64)
    assert "not being cached" in caplog.text
