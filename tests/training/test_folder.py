import pytest

pytest.importorskip("torch")

from huggingface_hub import ModelCard as HubCard

from polywire.errors import OutputError
from polywire.training.folder import ModelFolder
from polywire.training.model_card import ModelCard
from polywire.training.recipe import History, Validation
from polywire.training.settings import Settings


def card(base_model):
    validations = [Validation(0, None, {"AUC": 50.0}), Validation(7, 0.25, {"AUC": 61.5})]
    settings = Settings(learning_rate=0.003, epochs=1)
    return ModelCard(
        title="A model",
        summary="It ranks.",
        base_model=base_model,
        usage="polywire rank",
        data={"file": "a|b.tsv"},
        stages={"Training": (settings, History(7, validations=validations))},
    )


def test_a_finished_folder_has_the_model_and_its_card(tmp_path):
    folder = ModelFolder(tmp_path / "model")
    folder.checkpoint().write_text("state")
    resumed = ModelFolder(tmp_path / "model")
    resumed.finish(lambda path: (path / "weights").write_text("1"), card("owner/base"))
    assert sorted(path.name for path in folder.path.iterdir()) == ["README.md", "weights"]
    written = HubCard((folder.path / "README.md").read_text())
    assert written.data.base_model == "owner/base"
    for row in (r"| file | a\|b.tsv |", "| learning_rate | 0.003 |", "| 7 | 0.25 | 61.5 |"):
        assert row in written.text


def test_a_folder_in_use_is_not_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(OutputError, match="not empty"):
        ModelFolder(tmp_path)


def test_a_card_does_not_publish_local_paths(tmp_path):
    assert str(tmp_path.parent) not in card(str(tmp_path)).markdown()


def test_only_the_same_run_finds_its_folder_finished(tmp_path):
    ModelFolder(tmp_path, {"seed": 1}).finish(lambda path: None, card("owner/base"))
    assert ModelFolder(tmp_path, {"seed": 1}).is_finished
    with pytest.raises(OutputError, match="not empty"):
        ModelFolder(tmp_path, {"seed": 2})
