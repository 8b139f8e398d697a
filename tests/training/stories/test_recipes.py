import json

import numpy as np
import pytest

from polywire.stories.encoding import story_encoder
from polywire.stories.saved_score import saved_score
from polywire.stories.verifier import Verifier, pair_tokens
from polywire.training.stories.labels import read_labels
from tests.tiny_models import write_bert

torch = pytest.importorskip("torch", reason="needs the train extra")

OPTIONS = ["--labels", "event", "--mixed-precision", "no", "--json"]


def triplet_loss(degrees, story, pairs):
    from polywire.training.stories.bi_encoder import hard_triplet_loss

    angles = torch.tensor(degrees, dtype=torch.float32).deg2rad()
    vectors = torch.stack([angles.cos(), angles.sin()], dim=1)
    return float(hard_triplet_loss(vectors, np.array(story), *np.array(pairs).T))


def test_the_loss_takes_each_anchors_farthest_fellow_and_nearest_stranger():
    found = triplet_loss([0, 10, 60, 90, 180], [0, 0, 0, 1, 1], [(0, 1), (1, 2), (3, 4)])
    fellows, strangers = np.cos(np.radians([[60, 50, 60, 90, 90], [90, 80, 30, 30, 120]]))
    assert found == pytest.approx(np.logaddexp(0, 10 * (strangers - fellows + 0.2)).mean() / 10)


def test_a_pair_of_two_stories_counts_though_neither_article_has_a_fellow():
    def loss(apart):
        return triplet_loss([0, 30, 170, 170 + apart], [0, 0, 1, 2], [(0, 1), (2, 3)])

    assert loss(10) > 5 * loss(70)


def test_a_plain_checkpoint_becomes_a_calibrated_story_encoder(cli, desk, tmp_path):
    base, folder = write_bert(tmp_path / "base", pooling=None), tmp_path / "model"
    arguments = ["--base", base, "-o", folder, "--learning-rate", 1e-3, "--epochs", 1]
    outcome = cli("train", "stories", desk, *OPTIONS, *arguments)
    assert [row["encoder"] for row in json.loads(outcome.out)] == ["base"] * 2 + ["trained"] * 2
    encoder = story_encoder(folder)
    assert encoder.pooling.modes == ["mean"]
    assert encoder.pooling.steps == [["2_Dense", "Identity"], ["", "Normalize"]]
    assert saved_score(encoder).fingerprint == encoder.fingerprint
    assert cli("eval", "stories", desk, "--labels", "event", "--model", folder).status == 0


def test_a_verifier_learns_and_the_engine_agrees_with_torch(cli, desk, tiny_model, tmp_path):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    arguments = ["--base", tiny_model, "-o", tmp_path, "--learning-rate", 1e-3, "--epochs", 1]
    _, f1 = json.loads(cli("train", "pairs", desk, *OPTIONS, *arguments).out)
    assert f1["after"] > max(f1["before"], 0.9)

    first, second = read_labels(desk, column="event").articles[:2]
    texts = tuple(sorted([first.content, second.content]))
    (pair,) = pair_tokens(AutoTokenizer.from_pretrained(tmp_path).backend_tokenizer, [texts], 96)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    logits = model(torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids])).logits
    found = Verifier(tmp_path, precision="int8").log_odds([first], [second])
    assert found[0] == pytest.approx(logits.diff().item(), rel=0.05)
