import pytest

from polywire import ToneModel
from polywire.training.settings import Settings
from tests.tiny_classifiers import toy_rows

pytest.importorskip("torch")

from polywire.training.sentiment import token_states
from polywire.training.sentiment.head_examples import Example
from polywire.training.sentiment.head_fitting import fit_head


def test_the_written_head_knows_tone_and_subjects(tiny_model, tmp_path, monkeypatch):
    examples = []
    for row in toy_rows(count=300):
        text, held_out = f"{row['text']} June", row["split"] == "dev"
        examples.append(Example(text, row["label"], "posts", "en", held_out))
        subject = len(text) - len("June"), len(text)
        examples.append(Example(text, "positive", "targets", "en", held_out, subject))

    def fit(path, epochs):
        settings = Settings(learning_rate=2e-3, epochs=epochs)
        fit_head(
            examples, path, tmp_path, encoder=str(tiny_model), layers=["layer_1"], settings=settings
        )

    fit(tmp_path / "first.onnx", 1)
    monkeypatch.setattr(token_states, "_encode", lambda *_: pytest.fail("encoded twice"))
    fit(tmp_path / "head.onnx", 5)

    monkeypatch.setattr("polywire.sentiment.built_in.HEAD_FILE", tmp_path / "head.onnx")
    unseen, model = toy_rows("de", 12), ToneModel()
    texts = [f"{row['text']} June" for row in unseen]
    assert [tone.label for tone in model.score(texts)] == [row["label"] for row in unseen]
    assert {tone.label for tone in model.score(texts, about="June")} == {"positive"}
