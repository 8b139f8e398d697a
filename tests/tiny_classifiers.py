"""Small random sentiment models, written without torch so that tests start quickly."""

import json
from dataclasses import asdict

import numpy as np
import onnx
import onnx.parser
import pytest
from safetensors.numpy import load_file, save_file

from polywire.inference.checkpoint import Checkpoint
from polywire.sentiment.built_in import DESCRIPTION_KEY, HeadDescription
from tests.tiny_models import write_bert

TONES = ("negative", "neutral", "positive")

# Three channels of the mean token, and a marked subject pushes toward the last label.
_HEAD = """
<ir_version: 9, opset_import: ["" : 18]>
head (float[n, t, w] layer_1, bool[n, t] marks, float[n, w] first) => (float[n, 3] probabilities)
<int64[1] tokens = {1}, int64[3] channels = {0, 1, 2}, float[3] push = {0, 0, 9}, float gain = {4}>
{
    mean = ReduceMean <keepdims = 0> (layer_1, tokens)
    three = Gather <axis = 1> (mean, channels)
    marked = Cast <to = 1> (marks)
    any = ReduceMax (marked, tokens)
    pushed = Mul (any, push)
    scaled = Mul (three, gain)
    logits = Add (scaled, pushed)
    probabilities = Softmax (logits)
}
"""


def write_tone_head(path, encoder):
    """A stand-in for the built-in head, which reads the states of the tiny `encoder`."""
    model = onnx.parser.parse_model(_HEAD)
    head = HeadDescription(TONES, str(encoder), Checkpoint(encoder).digest(), ["layer_1"], 64)
    onnx.helper.set_model_props(model, {DESCRIPTION_KEY: json.dumps(asdict(head))})
    onnx.save(model, path)
    return path


@pytest.fixture(scope="module")
def tiny_tone(tmp_path_factory, tiny_model):
    """The stand-in takes the place of the built-in head."""
    head = write_tone_head(tmp_path_factory.mktemp("head") / "head.onnx", tiny_model)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("polywire.sentiment.built_in.HEAD_FILE", head)
        yield


def write_classifier(folder, labels=TONES, *, seed=0, **settings):
    """A BertForSequenceClassification whose label varies with the text."""
    write_bert(folder, seed=seed, pooling=None)
    tensors = {f"bert.{k}": v for k, v in load_file(folder / "model.safetensors").items()}
    for name in tensors:
        if name.endswith(("value.weight", "attention.output.dense.weight")):
            tensors[name] *= 10
    random = np.random.default_rng(seed)
    tensors["classifier.weight"] = random.normal(0, 0.5, (len(labels), 64)).astype(np.float32)
    tensors["classifier.bias"] = np.zeros(len(labels), np.float32)
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
    config = json.loads((folder / "config.json").read_text())
    config |= {
        "architectures": ["BertForSequenceClassification"],
        "id2label": dict(enumerate(labels)),
    }
    (folder / "config.json").write_text(json.dumps(config | settings))
    return folder


def toy_rows(language="en", count=90):
    """Texts whose label follows from one word."""
    cues = {"negative": "closed", "neutral": "Monday", "positive": "lucky"}
    fillers = [
        "The",
        "harbour",
        "authority",
        "cargo",
        "ship",
        "crane",
        "bank",
        "rates",
        "inflation",
        "markets",
    ]
    random = np.random.default_rng(list(language.encode()))
    rows = []
    for number in range(count):
        label = TONES[number % 3]
        words = random.permutation([*random.choice(fillers, 2 + number % 2), *[cues[label]] * 2])
        split = ("train", "train", "train", "dev", "test")[number % 5]
        rows.append({"text": " ".join(words), "label": label, "lang": language, "split": split})
    return rows
