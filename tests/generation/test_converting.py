import json
import operator
import shutil

import pytest
import torch
from safetensors.numpy import load_file, save_file
from transformers import AutoModelForSeq2SeqLM

from polywire import Generator
from polywire.errors import ModelError
from polywire.generation.engine import NO_REPEAT_TOKENS
from polywire.generation.tasks import Example
from tests.tiny_generators import WORDS, sentence, write_t5

EXAMPLES = [Example(sentence(lang, 0, 5 + 9 * n), lang) for n, lang in enumerate(WORDS)]


@pytest.fixture
def first_t5(tmp_path):
    return write_t5(tmp_path)


@pytest.mark.parametrize("kind", ["first_t5", "tiny_t5", "tiny_mt5"])
def test_greedy_output_is_that_of_transformers(kind, request):
    folder = request.getfixturevalue(kind)
    generator = Generator(folder, precision="float32", beam=1, max_tokens=12, retry=False)
    tokens, model = generator.tokens, AutoModelForSeq2SeqLM.from_pretrained(folder)
    expected = [
        model.generate(
            torch.tensor([tokens.source(generator.template("summary"), example, 512)]),
            max_new_tokens=12,
            min_new_tokens=1,
            no_repeat_ngram_size=NO_REPEAT_TOKENS,
            suppress_tokens=[tokens.pad, tokens.unknown, *tokens.sentinels()],
        )[0, 1:].tolist()
        for example in EXAMPLES
    ]
    written = [output.text for output in generator.generate("summary", EXAMPLES)]
    assert written == [tokens.decode(ids) for ids in expected]
    assert len(set(written)) > 1


def test_int8_survives_outlying_gains_in_the_last_norm(tiny_t5, tmp_path):
    folder = shutil.copytree(tiny_t5, tmp_path / "copy")
    weights = {name: w.copy() for name, w in load_file(folder / "model.safetensors").items()}
    weights["decoder.final_layer_norm.weight"][:2] *= 300
    weights["lm_head.weight"][:, :2] /= 300
    save_file(weights, folder / "model.safetensors")
    examples = [Example(sentence("en", n, 4), "en") for n in range(60)]
    exact, rounded = (
        Generator(folder, precision=precision, beam=1, max_tokens=1).generate("summary", examples)
        for precision in ("float32", "int8")
    )
    assert len(set(exact)) > 3
    assert sum(map(operator.eq, exact, rounded)) > 40


def test_another_architecture_is_named(tiny_model):
    with pytest.raises(ModelError, match="a bert model, not a T5"):
        Generator(tiny_model)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "tokenizer.json", "config.json", "generator.json"]
)
def test_a_damaged_file_is_a_model_error(tiny_t5, tmp_path, name):
    folder = shutil.copytree(tiny_t5, tmp_path / "copy")
    (folder / name).write_text("{cut")
    with pytest.raises(ModelError, match=r"damaged|no readable"):
        Generator(folder)


def test_a_folder_from_a_newer_release_is_refused(tiny_t5, tmp_path):
    folder = shutil.copytree(tiny_t5, tmp_path / "copy")
    (folder / "generator.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ModelError, match="newer polywire"):
        Generator(folder)


def test_an_edited_template_that_lacks_the_text_is_refused(tiny_t5, tmp_path):
    folder = shutil.copytree(tiny_t5, tmp_path / "copy")
    saved = {"format": 1, "templates": {"summary": "summarize: {body}"}, "max_input_tokens": 64}
    (folder / "generator.json").write_text(json.dumps(saved))
    with pytest.raises(ModelError, match="a prompt holds"):
        Generator(folder)


@pytest.mark.real_model
def test_flan_t5_writes_a_headline_in_int8():
    text = (
        "Heavy rain flooded the harbour of Talvera on Monday, and forty ships were stranded. "
        "Engineers said that the port would stay closed for nine days."
    )
    (output,) = Generator("google/flan-t5-small").generate("headline", [Example(text, "en")])
    assert "Talvera" in output.text
    assert output.slipped_into is None
