import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from safetensors.torch import load_file  # noqa: E402

from polywire import Newsroom, rank_impressions  # noqa: E402
from polywire.errors import ModelError, OutputError  # noqa: E402
from polywire.evaluation.recommenders import evaluate_rankers  # noqa: E402
from polywire.recommend.network import Vocabulary  # noqa: E402
from polywire.sources.ranker_folder import load_ranker  # noqa: E402
from polywire.training.recommenders.architectures import ARCHITECTURES, Recommender  # noqa: E402
from polywire.training.recommenders.recipe import (  # noqa: E402
    MODELS,
    RecommenderOptions,
    train_recommenders,
)
from tests.click_logs import invented_articles, write_mind, write_site  # noqa: E402
from tests.tiny_models import write_bert  # noqa: E402

OPTIONS = RecommenderOptions(epochs=1, batch_size=16, learning_rate=0.003)


@pytest.fixture(scope="module")
def mind(tmp_path_factory):
    """Readers click the partner of the subject they have read: only a trained model knows."""
    files = write_mind(tmp_path_factory.mktemp("mind"))
    rows = [line.split("\t") for line in files.behaviors.read_text().splitlines()]
    for row in rows:
        row[3] = " ".join(f"N{int(name[1:]) ^ 1}" for name in row[3].split()[:1])
    files.behaviors.write_text("\n".join(map("\t".join, rows)))
    return files


@pytest.fixture(scope="module")
def trained(mind, tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    options = RecommenderOptions(epochs=8, patience=8, batch_size=32, learning_rate=0.01)
    train_recommenders(mind.news, mind.behaviors, folder, MODELS, options, encoder=tiny_model)
    return folder


def card_score(folder):
    [row] = [line for line in (folder / "README.md").read_text().splitlines() if "ion AUC" in line]
    return float(row.split("|")[2])


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_scores_as_it_did_in_training(mind, trained, name, tmp_path):
    lines = mind.behaviors.read_text().splitlines(keepends=True)
    (tmp_path / "behaviors.tsv").write_text("".join(lines[102:]))
    table = evaluate_rankers(mind.news, tmp_path / "behaviors.tsv", rankers=[trained / name])
    if name != "blend":
        assert card_score(trained / name) > 65
        # This log names fewer articles, so their mean differs, and one pair in 54 may turn.
        assert table["AUC"][0] == pytest.approx(card_score(trained / name), abs=2)
    else:
        weights = json.loads((trained / name / "ranker.json").read_text())["weights"]
        assert weights["category"] < 0.25


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_graphs_equal_torch_at_any_shape_and_ignore_padding(name, tmp_path):
    from polywire.inference.sessions import open_session

    torch.manual_seed(0)
    model = Recommender(ARCHITECTURES[name], torch.eye(8), Vocabulary(["a"], ["b"], ["Q1", "Q2"]))
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.export(tmp_path)

    def run(graph, inputs):
        session = open_session(tmp_path / graph)
        return session.run(None, {i.name: inputs[i.name].numpy() for i in session.get_inputs()})[0]

    news = {"text": torch.randn(5, 8), "headline": torch.randn(5, 8)}
    news |= {"category": torch.randint(2, (5,)), "subcategory": torch.randint(2, (5,))}
    news |= {"entities": torch.randint(3, (5, 8))}
    np.testing.assert_allclose(run("news.onnx", news), model.news(**news).detach(), atol=1e-4)
    history, candidates = torch.randn(3, 7, 288) / 17, torch.randn(3, 5, 288) / 17
    real = torch.arange(7) < torch.tensor([[7], [1], [4]])
    scores = run("clicks.onnx", {"history": history, "real": real, "candidates": candidates})
    alone = model(history[2:, :4], real[2:, :4], candidates[2:, :1]).detach()
    np.testing.assert_allclose(scores, model(history, real, candidates).detach(), atol=1e-3)
    np.testing.assert_allclose(scores[2:, :1], alone, atol=1e-3)


def test_a_trained_model_ranks_without_torch(mind, trained):
    script = (
        "import sys, polywire; sys.modules['torch'] = None;"
        "print(len(polywire.rank_impressions(*sys.argv[1:3], ranker=sys.argv[3])))"
    )
    command = [sys.executable, "-c", script, mind.news, mind.behaviors, trained / "mins"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "120\n"


@pytest.mark.parametrize("name", MODELS[:-1])
def test_a_trained_model_serves_a_new_reader_of_a_newsroom(trained, name, tiny_model, tmp_path):
    with Newsroom(tmp_path / "news.db", encoder=tiny_model) as room:
        room.add(invented_articles(4))
        room.set_ranker(trained / name)
    with Newsroom(tmp_path / "news.db") as room:
        assert len(room.recommend("new")) == 4
        room.add_click("N2", reader="new")
        assert room.recommend("new")[0].item.article.id == "N3"


def test_another_encoders_vectors_are_refused(mind, trained, tmp_path):
    other = write_bert(tmp_path / "other", seed=5)
    with pytest.raises(ModelError, match="was trained on the vectors of"):
        rank_impressions(mind.news, mind.behaviors, ranker=trained / "naml", encoder=other)
    room = Newsroom(tmp_path / "news.db", encoder=other)
    with room, pytest.raises(ModelError, match="was trained on the vectors of"):
        room.set_ranker(trained / "blend")


def test_a_newer_or_damaged_folder_is_refused(trained, tmp_path):
    manifest = shutil.copytree(trained / "blend", tmp_path / "copy") / "ranker.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(ModelError, match="newer polywire"):
        load_ranker(manifest.parent)
    manifest.write_text("{")
    with pytest.raises(ModelError, match="damaged"):
        load_ranker(manifest.parent)


def test_a_repeated_command_trains_only_what_is_missing(mind, tiny_model, tmp_path):
    def run(options):
        models = ["lfrec-ce", "naml"]
        train_recommenders(mind.news, mind.behaviors, tmp_path, models, options, encoder=tiny_model)

    run(OPTIONS)
    kept, again = tmp_path / "lfrec-ce/model.safetensors", tmp_path / "naml/model.safetensors"
    stamp, weights = kept.stat().st_mtime_ns, again.read_bytes()
    shutil.rmtree(again.parent)
    run(OPTIONS)
    assert (kept.stat().st_mtime_ns, again.read_bytes()) == (stamp, weights)
    with pytest.raises(OutputError, match="not empty"):
        run(RecommenderOptions(seed=1))


def test_tuned_layers_travel_with_the_ranker(cli, mind, tiny_model, tmp_path):
    files = mind.news, mind.behaviors
    options = "--tuned-layers", 1, "--epochs", 4, "--learning-rate", 0.01, "--encoder", tiny_model
    run = cli("train", "recommender", *files, "-a", "naml", "-o", tmp_path / "a", *options)
    assert run.status == 0
    moved = (tmp_path / "a").rename(tmp_path / "b")
    before, after = (load_file(at / "model.safetensors") for at in (tiny_model, moved / "encoder"))
    changed = {name.split(".")[2] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"1"}
    assert evaluate_rankers(*files, rankers=[moved])["AUC"][0] > 60


def test_a_sites_log_with_few_shots_and_a_test(cli, tiny_model, tmp_path):
    files = vars(write_site(tmp_path)).values()
    options = "--share", 0.5, "--encoder", tiny_model, "--test", *files, "--json"
    run = cli("train", "recommender", *files, "-o", tmp_path / "model", *options)
    auc = {row["ranker"]: row["AUC"] for row in json.loads(run.out)}
    assert auc[str(tmp_path / "model")] > max(auc["most-popular"], auc["most-recent"])
    # Of 320 clicks, 20% are held out, 15% of the rest validate, and half of the rest train.
    [row] = [
        r for r in (tmp_path / "model/README.md").read_text().splitlines() if "ing clicks" in r
    ]
    assert 100 <= int(row.split("|")[2]) <= 109
