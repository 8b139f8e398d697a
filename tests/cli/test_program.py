import subprocess
import sys

SLOW = {"numpy", "polars", "scipy", "onnxruntime", "torch", "fastapi", "jinja2", "tokenizers"}


def imported_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_help_imports_nothing_slow():
    assert not imported_by("import polywire.cli.app") & SLOW


def test_a_warm_start_does_not_import_the_graph_builder():
    assert "onnx" not in imported_by("import polywire.inference.encoder")


def test_the_public_names_need_no_extra():
    loaded = imported_by("from polywire import *")
    assert "polywire.batch.stories" in loaded
    assert not loaded & {"torch", "transformers", "ctranslate2", "distributed"}


def test_a_result_without_all_the_rows_never_replaces_its_input(cli, tmp_path):
    news, content = tmp_path / "news.csv", "id,text\na,Rain\nb,Snow\n"
    news.write_text(content)
    for command in ("similar", news, "rain"), ("pairs", news, tmp_path / "pairs.csv"):
        assert "replace its own input" in cli(*command, "-o", news).err
    assert news.read_text() == content
