import numpy as np
import pytest

from polywire import Article, Encoder, ToneModel
from polywire.errors import InputError, ModelError
from polywire.inference.engine import Engine
from polywire.inference.probes import probe_texts
from polywire.sentiment import built_in
from tests.tiny_classifiers import write_classifier, write_tone_head
from tests.tiny_models import write_bert

pytestmark = pytest.mark.usefixtures("tiny_tone")

PIER = "The harbour authority closed the northern pier."
BANK = "Central bank holds rates as inflation cools."


@pytest.fixture(scope="module", params=["built-in", "classifier"])
def model(request, tmp_path_factory, tiny_tone):
    if request.param == "built-in":
        return ToneModel()
    return ToneModel(write_classifier(tmp_path_factory.mktemp("classifier")))


def values(tone):
    return np.array(list(tone.probabilities.values()))


def test_the_label_is_the_likeliest_and_no_text_affects_another(model):
    tones = model.score(probe_texts())
    for text, tone in zip(probe_texts(), tones, strict=True):
        assert tone.label == model.labels[values(tone).argmax()]
        assert values(tone).sum() == pytest.approx(1, abs=1e-4)
        assert values(model.score([text])[0]) == pytest.approx(values(tone), abs=1e-4)


def test_empty_text_gets_no_label(model):
    assert model.score(["", " \n", "\u200b\ufeff"]) == [None] * 3
    assert [bool(tone) for tone in model.score(["", "pier \ud83d", ""])] == [False, True, False]
    assert model.score([]) == []


def test_handles_and_links_become_placeholders(model):
    real, placed = model.score(["@harbour thx https://t.example/1", "@user thx http"])
    assert real == placed


def test_the_end_of_a_long_text_counts_as_much_as_its_start(model):
    first, second = " ".join([PIER] * 150), " ".join([BANK] * 150)
    whole, *halves = map(values, model.score([f"{first} {second}", first, second]))
    assert np.abs(halves[0] - halves[1]).max() > 0.1
    assert whole == pytest.approx(np.mean(halves, axis=0), abs=0.03)


def test_only_sentences_about_the_subject_count(model):
    article = Article("", title="Election", text=f"{BANK} {PIER}", lang="en")
    mixed, alone, silent = model.score([article, PIER, BANK], about="port, Harbour")
    assert mixed == alone
    assert mixed.evidence == (PIER,)
    assert silent is None


def test_the_built_in_head_is_told_where_the_subject_is():
    model = ToneModel()
    assert model.score([PIER], about="pier")[0].polarity > model.score([PIER])[0].polarity + 0.1


@pytest.mark.parametrize("texts", ["one string", [None]])
def test_refuses_what_is_not_a_list_of_texts(model, texts):
    with pytest.raises(InputError):
        model.score(texts)


def test_another_encoder_does_not_change_the_tone(tmp_path):
    other = Encoder(write_bert(tmp_path, seed=5, pooling="cls"))
    vectors, tones = ToneModel(encoder=other).embed_and_score([PIER, BANK])
    assert tones == ToneModel().score([PIER, BANK])
    assert np.array_equal(vectors, other.encode([PIER, BANK]))


def test_refuses_an_encoder_whose_weights_have_changed(tmp_path, monkeypatch):
    head = write_tone_head(tmp_path / "head.onnx", write_bert(tmp_path / "encoder", seed=1))
    write_bert(tmp_path / "encoder", seed=2)
    monkeypatch.setattr(built_in, "HEAD_FILE", head)
    with pytest.raises(ModelError, match="no longer has the weights"):
        ToneModel()


@pytest.mark.parametrize(
    ("options", "passes"),
    [({}, 1), ({"fast": True}, 2), ({"max_tokens": 6}, 2), ({"pooling": "mean"}, 2)],
)
def test_embedding_shares_the_pass_only_where_it_is_the_same(
    tiny_model, monkeypatch, options, passes
):
    encoder = Encoder(tiny_model, **{"pooling": "cls"} | options)
    model = ToneModel(encoder=encoder)
    texts = [PIER, "", "@harbour thx", " ".join([BANK] * 30), BANK]
    vectors, tones = model.embed_and_score(texts)
    assert vectors == pytest.approx(encoder.encode(texts), abs=1e-5)
    assert tones == model.score(texts)

    runs, run = [], Engine.run
    monkeypatch.setattr(Engine, "run", lambda *a, **k: runs.append(1) or run(*a, **k))
    model.embed_and_score([PIER, BANK])
    assert len(runs) == passes
