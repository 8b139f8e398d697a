"""The engine against sentence-transformers, on tiny checkpoints that it saved itself."""

import json

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import AutoModel, AutoTokenizer, XLMRobertaConfig, XLMRobertaModel

from polywire import Encoder
from polywire.errors import ModelError
from polywire.inference.probes import probe_texts
from tests.tiny_models import write_bert, write_tokenizer

TEXTS = [*probe_texts()[:12], "", "ferry " * 400]


def lowest_cosine(encoder, reference, prompt=None):
    expected = reference.encode(TEXTS, normalize_embeddings=True, prompt_name=prompt)
    return (encoder.encode(TEXTS, prompt=prompt) * expected).sum(axis=1).min()


def saved(folder, base, *after, **settings):
    transformer = modules.Transformer(str(base), max_seq_length=48)
    reference = SentenceTransformer(modules=[transformer, *after], device="cpu", **settings)
    reference.save(str(folder))
    return reference


@pytest.fixture(scope="module")
def plain_bert(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("plain"), pooling=None)


@pytest.mark.parametrize("mode", ["cls", "mean", "max", "weightedmean", "lasttoken"])
def test_declared_pooling_dense_layer_and_length_limit(tmp_path, plain_bert, mode):
    after = modules.Pooling(64, mode), modules.Dense(64, 24), modules.Normalize()
    reference = saved(tmp_path, plain_bert, *after)
    encoder = Encoder(tmp_path, precision="float32")
    assert (encoder.dimension, encoder.max_tokens) == (24, 48)
    assert lowest_cosine(encoder, reference) > 0.99999


@pytest.mark.parametrize("include_prompt", [True, False])
def test_prompts(tmp_path, plain_bert, include_prompt):
    pooling = modules.Pooling(64, "mean", include_prompt=include_prompt)
    prompts = {"query": "query: ", "document": "passage: "}
    reference = saved(
        tmp_path, plain_bert, pooling, prompts=prompts, default_prompt_name="document"
    )
    encoder = Encoder(tmp_path, precision="float32")
    assert lowest_cosine(encoder, reference) > 0.99999
    assert lowest_cosine(encoder, reference, "query") > 0.99999


def test_xlm_roberta_counts_positions_from_its_padding(tmp_path):
    base = tmp_path / "base"
    base.mkdir()
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 66}
    config = XLMRobertaConfig(
        vocab_size=write_tokenizer(base),
        num_hidden_layers=2,
        num_attention_heads=4,
        pad_token_id=0,
        **sizes,
    )
    torch.manual_seed(0)
    XLMRobertaModel(config).save_pretrained(base)
    reference = saved(tmp_path / "model", base, modules.Pooling(32, "mean"))
    assert lowest_cosine(Encoder(tmp_path / "model", precision="float32"), reference) > 0.99999


def test_int8_stays_close(tmp_path, plain_bert):
    reference = saved(tmp_path, plain_bert, modules.Pooling(64, "mean"))
    encoder = Encoder(tmp_path)
    assert encoder.precision == "int8"
    assert lowest_cosine(encoder, reference) > 0.998


def test_a_plain_bert_is_not_guessed_at_and_its_pooler_can_be_chosen(plain_bert):
    with pytest.raises(ModelError, match="--pooling"):
        Encoder(plain_bert)
    tokens = AutoTokenizer.from_pretrained(plain_bert)(TEXTS[0], return_tensors="pt")
    expected = AutoModel.from_pretrained(plain_bert)(**tokens).pooler_output[0].detach().numpy()
    (found,) = Encoder(plain_bert, pooling="pooler", precision="float32").encode(TEXTS[:1])
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


def as_pickle(folder, contents=None):
    from safetensors.torch import load_file

    torch.save(contents or load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def test_an_old_checkpoint_is_converted(tmp_path):
    folder = write_bert(tmp_path)
    expected = Encoder(folder).encode(TEXTS)
    as_pickle(folder)
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    (folder / "tokenizer.json").unlink()
    np.testing.assert_allclose(Encoder(folder).encode(TEXTS), expected, atol=1e-6)


def test_a_pickle_that_holds_code_is_not_run(tmp_path):
    mark = tmp_path / "ran"

    class Toucher:
        def __reduce__(self):
            return mark.touch, ()

    folder = write_bert(tmp_path / "model")
    as_pickle(folder, {"weight": Toucher()})
    with pytest.raises(ModelError, match="more than tensors"):
        Encoder(folder)
    assert not mark.exists()


@pytest.mark.real_model
def test_labse_agrees_with_float32():
    texts = probe_texts()[1::4]
    encoder = Encoder()
    expected = SentenceTransformer(encoder.model, device="cpu").encode(texts)
    assert encoder.precision == "int8"
    assert (encoder.encode(texts) * expected).sum(axis=1).mean() > 0.998
    assert 0.9 < (Encoder(fast=True).encode(texts) * expected).sum(axis=1).mean() < 0.998
