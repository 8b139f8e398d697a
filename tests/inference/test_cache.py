"""Building once, whatever goes wrong."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from polywire import Encoder
from polywire.errors import ModelError
from polywire.inference import build, hub
from tests.tiny_models import write_bert

TEXTS = ["The ferry ran aground"]


@pytest.fixture
def folder(tmp_path):
    return write_bert(tmp_path / "model")


@pytest.fixture
def builds(monkeypatch):
    started, real = [], build.build
    monkeypatch.setattr(build, "build", lambda *given: (started.append(given), real(*given)))
    return started


def test_concurrent_callers_build_once(folder, builds):
    with ThreadPoolExecutor(3) as pool:
        encoders = list(pool.map(Encoder, [folder] * 3))
    assert len(builds) == 1
    assert all(encoder.encode(TEXTS).shape == (1, 64) for encoder in encoders)


def test_an_interrupted_build_is_begun_again(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(build, "_write_words", interrupt)
        with pytest.raises(KeyboardInterrupt):
            Encoder(folder)
    assert Encoder(folder).encode(TEXTS).shape == (1, 64)


@pytest.mark.parametrize("name", ["weights.bin", "words.npy", "tokenizer.json", "model.json"])
def test_a_cut_off_file_is_built_again(folder, name):
    encoder = Encoder(folder)
    expected, path = encoder.encode(TEXTS), encoder.engine.folder / name
    start = path.read_bytes()[:100]
    path.unlink()
    path.write_bytes(start)
    np.testing.assert_array_equal(Encoder(folder).encode(TEXTS), expected)


@pytest.mark.parametrize(
    "name", ["exact-all.onnx", "words.npy", "tokenizer.json", "tensors.npz", "weights.bin"]
)
def test_an_overwritten_file_is_built_again(folder, name):
    encoder = Encoder(folder)
    expected, path = encoder.encode(TEXTS), encoder.engine.folder / name
    size = path.stat().st_size
    path.unlink()
    path.write_bytes(bytes(size))
    np.testing.assert_array_equal(Encoder(folder).encode(TEXTS), expected)


def test_a_folder_that_was_trained_again_is_built_again(folder, tmp_path):
    before = Encoder(folder).encode(TEXTS)
    write_bert(tmp_path / "new", seed=1).joinpath("model.safetensors").replace(
        folder / "model.safetensors"
    )
    assert not np.allclose(Encoder(folder).encode(TEXTS), before)


def test_a_warm_cache_needs_no_network_and_a_cold_one_says_so(folder, monkeypatch):
    monkeypatch.setattr(hub, "snapshot_download", lambda *_, **__: folder)
    expected = Encoder("example/warm").encode(TEXTS)

    def offline(*_, **__):
        raise socket.gaierror("Temporary failure in name resolution")

    monkeypatch.setattr(hub, "snapshot_download", offline)
    np.testing.assert_array_equal(Encoder("example/warm").encode(TEXTS), expected)
    with pytest.raises(ModelError, match=r"example/cold.*download failed"):
        Encoder("example/cold")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "gpt2"}, "not BERT or XLM-R"),
        ({"auto_map": {"AutoModel": "own.Model"}}, "never runs"),
        ({"position_embedding_type": "relative_key"}, "absolute"),
        ({"hidden_act": "swish"}, "GELU"),
        ({"num_hidden_layers": 3}, "no tensor"),
    ],
)
def test_what_would_be_computed_wrongly_is_refused(folder, change, cause):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ModelError, match=cause):
        Encoder(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_checkpoint_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(ModelError, match="damaged"):
        Encoder(folder)


def test_a_model_that_was_just_used_is_not_loaded_again(tiny_model, monkeypatch):
    expected = Encoder(tiny_model).encode(TEXTS)
    monkeypatch.delattr("polywire.inference.engine.open_session")
    assert (Encoder(tiny_model).encode(TEXTS) == expected).all()
