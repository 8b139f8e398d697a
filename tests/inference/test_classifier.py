import io
import json

import numpy as np
import pytest

from polywire import Encoder, ToneModel
from polywire.errors import ModelError
from polywire.inference.probes import probe_texts
from tests.tiny_classifiers import write_classifier

LABELS = ("Negative", "Neutral", "Positive")


@pytest.fixture(scope="module")
def cardiff(tmp_path_factory):
    """The four files that cardiffnlp/twitter-xlm-roberta-base-sentiment is loaded from."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    sentencepiece = pytest.importorskip("sentencepiece")
    folder, pieces = tmp_path_factory.mktemp("cardiff"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(probe_texts()), model_writer=pieces, vocab_size=700, minloglevel=2
    )
    (folder / "sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    special = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
    special |= {"sep_token": "</s>", "cls_token": "<s>", "mask_token": "<mask>"}
    (folder / "special_tokens_map.json").write_text(json.dumps(special))
    config = transformers.XLMRobertaConfig(
        architectures=["XLMRobertaForSequenceClassification"],
        id2label=dict(enumerate(LABELS)),
        vocab_size=702,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=514,
        type_vocab_size=1,
        initializer_range=0.2,
    )
    config.save_pretrained(folder)
    torch.manual_seed(0)
    model = transformers.XLMRobertaForSequenceClassification(config).eval()
    old_buffer = {"roberta.embeddings.position_ids": torch.arange(514)[None]}
    torch.save(model.state_dict() | old_buffer, folder / "pytorch_model.bin")
    return folder, model, sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())


def test_the_cardiff_layout_runs_as_in_transformers(cardiff):
    import torch

    folder, model, pieces = cardiff
    texts = ["The harbour authority closed the pier", "@user ugh train late http", "Уряд ухвалив"]
    tones = ToneModel(folder, precision="float32").score(texts)
    vectors = Encoder(folder, precision="float32", pooling="mean").encode(texts)
    for text, tone, vector in zip(texts, tones, vectors, strict=True):
        # XLM-R's ids are SentencePiece's plus one, as fairseq had them.
        ids = torch.tensor([[0, *(piece + 1 for piece in pieces.encode(text)), 2]])
        with torch.no_grad():
            expected = model(ids, output_hidden_states=True)
        named = dict(zip(LABELS, expected.logits.softmax(dim=1)[0].tolist(), strict=True))
        assert tone.probabilities == pytest.approx(named, abs=1e-4)
        assert tone.polarity == pytest.approx(named["Positive"] - named["Negative"], abs=1e-3)
        mean = expected.hidden_states[-1][0].mean(dim=0)
        np.testing.assert_allclose(vector, mean / mean.norm(), atol=1e-4)


def test_close_calls_and_no_others_are_read_again_in_float32(tmp_path, monkeypatch):
    monkeypatch.setattr("polywire.inference.classifier._CLOSE_CALL", 0.3)
    folder = write_classifier(tmp_path)
    models = [ToneModel(folder, precision=name) for name in ("auto", "int8", "float32")]
    found, rough, exact = (
        np.array([list(tone.probabilities.values()) for tone in model.score(probe_texts()[9:20])])
        for model in models
    )
    close = np.diff(np.sort(rough))[:, -1:] < 0.3
    assert 0 < close.sum() < len(close)
    assert np.abs(rough - exact)[close[:, 0]].max() > 1e-4
    np.testing.assert_allclose(found, np.where(close, exact, rough), atol=1e-5)


def test_each_label_of_a_multi_label_model_has_its_own_probability(tmp_path):
    single = write_classifier(tmp_path / "single", ["a", "b"])
    multi = write_classifier(tmp_path / "m", ["a", "b"], problem_type="multi_label_classification")
    one, each = (ToneModel(m).score(["pier"])[0].probabilities for m in (single, multi))
    odds = {label: value / (1 - value) for label, value in each.items()}
    assert odds["a"] / odds["b"] == pytest.approx(one["a"] / one["b"], rel=0.01)


@pytest.mark.parametrize(
    ("labels", "settings", "reason"),
    [
        (["score"], {}, "two or more labels"),
        (["a", "b"], {"architectures": ["BertForTokenClassification"]}, "not a sequence"),
        (["a", "a"], {}, "same name"),
    ],
)
def test_refuses_what_would_be_misread(tmp_path, labels, settings, reason):
    with pytest.raises(ModelError, match=reason):
        ToneModel(write_classifier(tmp_path, labels, **settings))
