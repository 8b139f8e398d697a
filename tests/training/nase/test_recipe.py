import json

import numpy as np
import polars as pl
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from polywire import Encoder
from polywire.errors import InputError
from polywire.training import loop
from polywire.training.backbone import Backbone
from polywire.training.nase.adaptation import adapt
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.decoder import TiedDecoder
from polywire.training.nase.lexicon import new_words
from polywire.training.nase.objective import Student
from polywire.training.nase.plan import Plan
from polywire.training.nase.validation import Clicks
from polywire.training.settings import Settings
from polywire.training.vocabulary import corpus_vocabulary


@pytest.fixture
def run(tiny_model, cipher):
    def adapted(steps=30, checkpoint=None, clicks=None, **plan):
        corpus = Corpus(bitexts=[cipher])
        held_out = corpus.held_out()
        plan = Plan(**{"base": str(tiny_model), "new_words": False} | plan)
        settings = Settings(
            learning_rate=1e-3,
            epochs=9,
            batch_size=16,
            max_steps=steps,
            validate_every=5,
            mixed_precision="no",
        )
        return adapt(corpus.without(held_out), held_out, plan, settings, clicks, checkpoint)

    return adapted


@pytest.mark.parametrize("variant", ["dae", "mt", "dae+mt", "dae-then-mt", "contrastive"])
def test_every_variant_learns(run, variant):
    stages = run(12, variant=variant).stages
    assert list(stages) == variant.split("-then-")
    for history in stages.values():
        assert history.step == 12
        assert history.validations[-1].loss < history.validations[1].loss


def test_the_contrastive_term_aligns_languages_sooner(run):
    plain, both = (run(variant="mt", contrastive=weight).after for weight in (0, 1))
    assert both["bitext en-lg"] > plain["bitext en-lg"] + 10


def test_only_the_chosen_layers_change(run, tiny_model):
    before = Backbone(Encoder(tiny_model)).state_dict()
    after = run(tuned_layers=1).backbone.state_dict()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed
    assert all(".layer.1." in name for name in changed)


def test_the_decoder_sees_the_vector_and_no_later_token(tiny_model):
    backbone, seen = Backbone(Encoder(tiny_model)).eval(), []
    with corpus_vocabulary(backbone.transformer, range(20)):
        decoder = TiedDecoder(backbone.transformer.config, 64, torch.ones(20))
        decoder.transform.register_forward_hook(lambda _module, _in, out: seen.append(out))
        for vector, ids in [(0, [2, 7, 8, 9, 3]), (0, [2, 7, 11, 9, 3]), (1, [2, 7, 8, 9, 3])]:
            decoder(backbone.transformer, torch.eye(64)[[vector]], [ids])
    assert torch.allclose(seen[0][:2], seen[1][:2])
    assert not torch.allclose(seen[0][2], seen[1][2])
    assert not torch.allclose(seen[0][0], seen[2][0])


def test_new_words_come_from_the_lesser_language_and_match_whole_words(tiny_model, cipher):
    engine = Encoder(tiny_model).engine
    tokenizer, rows = new_words([cipher], engine)
    english, luganda = cipher.pairs[0]
    assert len(rows) == 12
    assert tokenizer.encode(luganda).tokens[1:-1] != engine.tokenizer.encode(luganda).tokens[1:-1]
    for text in (english, luganda.replace(" ", "")):
        assert tokenizer.encode(text).ids == engine.tokenizer.encode(text).ids


def test_a_run_stopped_in_its_second_stage_resumes_exactly(run, tmp_path, monkeypatch):
    options = {"steps": 5, "variant": "dae-then-mt", "new_words": True}
    whole, loss, calls = run(**options), Student.loss, iter(range(8))

    def stopping(student, batch):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return loss(student, batch)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(Student, "loss", stopping)
        with pytest.raises(KeyboardInterrupt):
            run(**options, checkpoint=tmp_path.joinpath)
    resumed = run(**options, checkpoint=tmp_path.joinpath)
    assert resumed.stages["mt"].validations == whole.stages["mt"].validations


def test_clicks_choose_the_weights(run, tmp_path):
    titles = ["the river water", "river water city", "minister bank"]
    news, behaviors = tmp_path / "news.tsv", tmp_path / "behaviors.tsv"
    news.write_text("".join(f"N{n}\tnews\tall\t{t}\t\t\t[]\t[]\n" for n, t in enumerate(titles)))
    behaviors.write_text("1\tU1\t11/15/2019 10:22:32 AM\tN0\tN2-0 N1-1\n")
    before = run(1, clicks=Clicks.read(news, behaviors)).before
    assert next(iter(before.items())) == ("nDCG@10", 100)


def test_translation_needs_pairs():
    with pytest.raises(InputError, match="needs parallel text"):
        Plan(variant="mt").stages(has_pairs=False, batch_size=8)


def test_from_pairs_to_a_folder_that_works_everywhere(cli, tiny_model, cipher, tmp_path):
    pairs, model = tmp_path / "pairs.csv", tmp_path / "model"
    pl.DataFrame(cipher.pairs, ["en", "lug"], orient="row").write_csv(pairs)
    outcome = cli("train", "nase", pairs, "--base", tiny_model, "-o", model, "--json")
    bitext, stories = json.loads(outcome.out)
    assert bitext["after"] > bitext["before"] + 40
    assert stories["score"].startswith("stories")
    assert cli("stories", pairs, "--text-column", "lug", "--model", model).status == 0

    texts = [*cipher.pairs[0], "Unrelated words."]
    peer = pytest.importorskip("sentence_transformers").SentenceTransformer(str(model))
    ours = Encoder(model, precision="float32").encode(texts)
    assert np.allclose(peer.encode(texts, normalize_embeddings=True), ours, atol=1e-3)


@pytest.fixture
def texts(cipher, tmp_path):
    (tmp_path / "news.txt").write_text("\n".join(f"{text} {text}" for text, _ in cipher.pairs))
    return tmp_path / "news.txt"


def test_denoising_that_harms_the_encoder_is_undone(cli, tiny_model, texts, tmp_path):
    options = ("--base", tiny_model, "-o", tmp_path / "model", "--learning-rate", 0.02)
    assert "never beat the starting weights" in cli("train", "nase", texts, *options).err
    lines = texts.read_text().splitlines()[:8]
    base, written = (Encoder(m, precision="float32") for m in (tiny_model, tmp_path / "model"))
    assert np.allclose(written.encode(lines), base.encode(lines), atol=1e-5)


def test_new_words_that_harm_the_encoder_write_no_model(
    cli, tiny_model, cipher, tmp_path, monkeypatch
):
    # Half of the translations are nearly their source, so the base finds those.
    pairs = [(a, b if n % 2 else f"{a} {b[:2]}") for n, (a, b) in enumerate(cipher.pairs)]
    pl.DataFrame(pairs, ["en", "lug"], orient="row").write_csv(tmp_path / "pairs.csv")

    def spoil(backbone, *_):
        backbone.transformer.get_input_embeddings().weight.data.fill_(1)

    monkeypatch.setattr(Backbone, "extend_vocabulary", spoil)
    options = ("--base", tiny_model, "-o", tmp_path / "model", "--max-steps", 1)
    assert "no model is written" in cli("train", "nase", tmp_path / "pairs.csv", *options).err


def test_texts_that_the_variant_does_not_read_are_mentioned(
    cli, tiny_model, cipher, texts, tmp_path
):
    pl.DataFrame(cipher.pairs, ["en", "lug"], orient="row").write_csv(tmp_path / "pairs.csv")
    options = ("--base", tiny_model, "-o", tmp_path / "model", "--max-steps", 1)
    assert "are left out" in cli("train", "nase", tmp_path / "pairs.csv", texts, *options).err
    assert "en sentences" not in (tmp_path / "model/README.md").read_text()
